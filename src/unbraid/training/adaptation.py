"""Fits a model to one community's chat, and keeps the result only if it is better there."""

import copy
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from unbraid.chat import Message
from unbraid.evaluation import LabelledLog
from unbraid.files import replacing
from unbraid.linking import Model, ModelFolder
from unbraid.linking.runtime import TextReader
from unbraid.training import teaching
from unbraid.training.card import CARD, model_card
from unbraid.training.held_out import LARGEST_LESSON, HeldOut, Judgement
from unbraid.training.lessons import Lesson, from_labels
from unbraid.training.optimisation import Figures, optimise
from unbraid.training.policy import Policy
from unbraid.training.recipe import Source, Supervised
from unbraid.training.storage import load_policy, refuse_to_overwrite, runnable_model, save_model
from unbraid.training.supervised import supervised_step

MOST_STEPS, MESSAGES_A_STEP, CHECKS = 600, 60, 6
REPLY_SHARE = 0.5  # Of the crops, those in which only the platform's replies are answers.


class Adaptation(NamedTuple):
    """Both judgements are from the held-out half that chose no checkpoint."""

    measure: str
    before: Judgement
    after: Judgement
    """Equal to `before` if training did not help, and the folder is a copy of the original."""


def adapt(
    messages: Iterable[Message],
    output: str | os.PathLike[str],
    model: str | os.PathLike[str],
    steps: int | None = None,
) -> Adaptation:
    """Write to `output` the better of `model` and `model` trained on `messages`."""
    output, origin = Path(output), ModelFolder(model)
    refuse_to_overwrite(output)
    output.resolve().parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as draft:
        teacher = runnable_model(origin)
        parts = HeldOut.of(messages, teacher)
        before = parts.judge(teacher, parts.report)
        policy, lexicon = load_policy(origin)
        with _without_encoder(policy, origin):
            improved = _train(policy, teacher, parts, steps)
        if improved:
            credits = [*origin.manifest.credits, "The chat that it was adapted to"]
            folder = save_model(draft, policy, lexicon, credits)
            after = parts.judge(runnable_model(folder), parts.report)
            if after.beats(before):
                scores = {"held out, before": before, "held out, after": after}
                (draft / CARD).write_text(
                    _card(output.name, folder, origin, parts, scores), "utf-8"
                )
                return Adaptation(parts.measure, before, after)
            shutil.rmtree(draft)
        shutil.copytree(origin.path, draft)
    return Adaptation(parts.measure, before, before)


class _FrozenText(nn.Module):
    """Stands in for a network's `text`."""

    def __init__(self, reader: TextReader) -> None:
        super().__init__()
        self._reader = reader

    def forward(self, tokens: Tensor) -> Tensor:
        return torch.from_numpy(self._reader(tokens.numpy()))


@contextmanager
def _without_encoder(policy: Policy, origin: ModelFolder) -> Iterator[None]:
    """Encoder layers would take most of a step. They stay as they are, and read each text once."""
    if not (reader := origin.text_reader()):
        yield
        return
    reader.remembered = LARGEST_LESSON
    text, policy.text = policy.text, _FrozenText(reader)
    yield
    policy.text = text


def _train(policy: Policy, teacher: Model, parts: HeldOut, steps: int | None) -> bool:
    """Leave `policy` at its best checkpoint, and say whether that beats where it began."""
    steps = steps or min(sum(map(len, parts.lesson)) // MESSAGES_A_STEP + 10 * CHECKS, MOST_STEPS)
    stage = Supervised(
        labelled=[Source(["the chat"])],
        steps=steps,
        learning_rate=7e-4,
        mention_deletion=[0, 0, 0.5],
        report_every=max(steps // CHECKS, 1),
    )
    student = Model(teacher.lexicon, policy)
    start = best = parts.judge(student, parts.choose)
    weights = None

    def check() -> Figures:
        nonlocal best, weights
        judgement = parts.judge(student, parts.choose)
        if judgement.beats(start) and judgement.score > best.score:
            best, weights = judgement, copy.deepcopy(policy.state_dict())
        return judgement._asdict()

    step = supervised_step(policy, _lessons(parts.lesson, teacher), stage)
    with tempfile.TemporaryDirectory() as work:
        optimise(policy, stage, step, Path(work) / "adapting", [0], check)
    if weights:
        policy.load_state_dict(weights)
    return bool(weights)


def _lessons(chats: list[list[Message]], model: Model) -> list[tuple[Lesson, float]]:
    """What the model makes of the chat when it is shown the native links, and the replies alone."""
    guesses = teaching.consensus(chats, [model], model)
    replies = Lesson.join([from_labels(LabelledLog.from_native(chat), model) for chat in chats])
    lessons = [(teaching.from_guesses(chats, guesses, model), 1 - REPLY_SHARE)]
    return [*lessons, (replies, REPLY_SHARE)] if len(replies.targets) else lessons


def _card(
    name: str,
    folder: ModelFolder,
    origin: ModelFolder,
    parts: HeldOut,
    scores: dict[str, Judgement],
) -> str:
    made = f"`unbraid adapt`, from `{origin.path.name}`. It was judged by {parts.measure}."
    figures = {
        key: {parts.metric: each.score, "starts": each.starts} for key, each in scores.items()
    }
    weaknesses = [
        "It may be worse than the original on other communities.",
        "Its weights have learned from that chat, so share it only as you would share the chat.",
    ]
    return model_card(name, folder.manifest, made, figures, weaknesses)
