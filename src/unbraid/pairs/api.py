"""Training, scoring and using pair models. PyTorch is imported only once a model is needed."""

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from unbraid.chat import Message
from unbraid.errors import UnbraidError, needs_extra
from unbraid.linking.linker import speech
from unbraid.linking.native import without_native
from unbraid.linking.stretch import Array
from unbraid.outputs import wording
from unbraid.outputs.records import Record, written
from unbraid.pairs import timeline
from unbraid.pairs.scores import PairScores
from unbraid.pairs.sets import SET_FOLDER, PairSet, Part

if TYPE_CHECKING:
    from unbraid.pairs.classifier import PairModel

CANDIDATES = 10

Place = str | os.PathLike[str]


class ScoredPair(Record, gc=False):
    first: Message
    second: Message
    probability: float
    positive: bool
    """Whether the probability reaches the model's threshold."""
    label: bool | None = None
    """The true answer, in a pair set."""

    def written(self) -> object:
        verdict = {key: self[key] for key in ("probability", "positive", "label")}
        return {"first": written(self.first), "second": written(self.second)} | verdict


def train(
    pairs: PairSet | Place,
    model: Place,
    output: Place,
    *,
    work: Place | None = None,
    device: str | None = None,
    **settings: Any,
) -> "PairModel":
    """Train `model`, a name or a recipe's TOML file, and write it to the folder `output`.

    `settings` replace the recipe's. Checkpoints and the log go to `work` (by default
    `<output>.work`), and a second call resumes from them.
    """
    with needs_extra("train"):
        from unbraid.pairs.classifier import MODEL_FOLDER
        from unbraid.pairs.fitting import fit
        from unbraid.pairs.recipe import load_recipe

    recipe, pair_set = load_recipe(model, **settings), _pair_set(pairs)
    with MODEL_FOLDER.writing(output) as draft:
        trained = fit(pair_set, recipe, Path(work or f"{Path(output).resolve()}.work"), device)
        trained.write_into(draft)
    return trained


def load_model(model: "PairModel | Place") -> "PairModel":
    """The model in a folder that `train` wrote."""
    with needs_extra("train"):
        from unbraid.pairs.classifier import PairModel

    return model if isinstance(model, PairModel) else PairModel.load(model)


def evaluate(model: "PairModel | Place", pairs: PairSet | Place, part: Part = "test") -> PairScores:
    """Score one part of a pair set, at the threshold that the model was saved with."""
    pair_set, model = _pair_set(pairs), load_model(model)
    return PairScores.of(_scored(model, pair_set, part), pair_set[part].label, model.threshold)


def predict(
    model: "PairModel | Place", source: Any, *, candidates: int = CANDIDATES, **reading: Any
) -> Iterator[ScoredPair]:
    """Score a pair set's test part, or each message of a chat with the `candidates` before it.

    Those lie within an hour. A chat and any further keywords are as for `unbraid.read`.
    """
    model = load_model(model)
    labels: Sequence[bool | None]
    if isinstance(source, PairSet) or (
        isinstance(source, str | os.PathLike) and SET_FOLDER.is_at(source)
    ):
        pair_set = _pair_set(source)
        messages, pairs = pair_set.messages, pair_set.test
        first, second, labels = pairs.first, pairs.second, pairs.label.tolist()
        found = _scored(model, pair_set, "test")
    else:
        if candidates < 1:
            raise UnbraidError(f"{candidates} candidates make no pairs; ask for 1 or more")
        messages = speech(timeline.interleaved(source, **reading))
        nearest = np.arange(len(messages)) - min(candidates, len(messages))
        first, second = timeline.all_since(np.maximum(timeline.hour_starts(messages), nearest))
        found = model.probabilities(list(map(without_native, messages)), first, second)
        labels = [None] * len(found)
    for one, other, score, label in zip(first, second, map(float, found), labels, strict=True):
        yield ScoredPair(messages[one], messages[other], score, score >= model.threshold, label)


def question_answers(
    model: "PairModel | Place", source: Any, **options: Any
) -> Iterator[ScoredPair]:
    """Each message's likeliest pair, if it is positive and answers another person's question."""
    scored = predict(model, source, **options)
    for _, rivals in groupby(scored, attrgetter("second.channel", "second.id")):
        pair = max(rivals, key=attrgetter("probability"))
        if pair.positive and (not pair.first.person or pair.first.person != pair.second.person):
            names = {each.author.lower() for each in (pair.first, pair.second) if each.author}
            question, answer = (
                wording.plain(each.text, names) for each in (pair.first, pair.second)
            )
            if wording.asks(question) and wording.could_answer(answer):
                yield pair


def _pair_set(pairs: PairSet | Place) -> PairSet:
    return pairs if isinstance(pairs, PairSet) else PairSet.load(pairs)


def _scored(model: "PairModel", pair_set: PairSet, part: Part) -> Array:
    if model.task != pair_set.task:
        raise UnbraidError(
            f"the model was trained for {model.task}, and the pairs are for {pair_set.task}; "
            f"build them with --task {model.task}"
        )
    return model.probabilities(pair_set.messages, pair_set[part].first, pair_set[part].second)
