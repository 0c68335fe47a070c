"""Runs a recipe, from its text to a model folder."""

import hashlib
import logging
import os
from copy import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import torch

from unbraid.errors import UnbraidError
from unbraid.evaluation import LabelledLog, evaluate
from unbraid.files import replacing
from unbraid.linking import Model, ModelFolder, link
from unbraid.linking.lexicon import Lexicon, WordCounts
from unbraid.linking.linker import speech
from unbraid.training import teaching
from unbraid.training.calibration import best_temperature
from unbraid.training.card import CARD, RECIPE, model_card
from unbraid.training.devices import usable_device
from unbraid.training.lessons import Lesson, from_labels
from unbraid.training.optimisation import Figures, Step, finished, optimise
from unbraid.training.plots import plot_log
from unbraid.training.policies import new_policy
from unbraid.training.policies.network import Network
from unbraid.training.policy import Policy
from unbraid.training.pretrained import tokenizer_of
from unbraid.training.recipe import (
    AnyStage,
    Origin,
    Recipe,
    Reinforce,
    SelfTraining,
    Source,
    load_recipe,
)
from unbraid.training.reinforce import reinforce_step
from unbraid.training.sources import channels, labelled_logs
from unbraid.training.storage import load_policy, refuse_to_overwrite, runnable_model, save_model
from unbraid.training.supervised import supervised_step

WATCHED = ("link_f1", "vi", "one_to_one", "exact_f1", "parent_found")  # Logged while training.

logger = logging.getLogger(__name__)


def train(
    recipe: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    work: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    device: str | None = None,
) -> ModelFolder:
    """Run a recipe's stages and write the model to the folder `output`.

    Checkpoints, logs and teachers go to `work` (by default `<output>.work`), and a second call
    resumes from them. `device` is by default a GPU if there is one.
    """
    output = Path(output)
    refuse_to_overwrite(output)
    work = Path(work or f"{output.resolve()}.work")
    return _Run.of(Path(recipe), seed, work, usable_device(device)).write(output)


@dataclass
class _Run:
    path: Path
    recipe: Recipe
    origins: dict[Origin, "_Run | ModelFolder"]
    work: Path
    device: torch.device

    @classmethod
    def of(
        cls,
        path: Path,
        seed: int | None,
        work: Path,
        device: torch.device,
        pupils: tuple[Path, ...] = (),
    ) -> "_Run":
        """Check the recipe and its teachers' recipes before any of them is run."""
        if path.resolve() in pupils:
            raise UnbraidError(f"{path}: is its own teacher; name another recipe")
        recipe = load_recipe(path)
        recipe.seed = recipe.seed if seed is None else seed
        origins = {
            each: ModelFolder(each.model)
            if each.model
            else cls.of(
                path.parent / str(each.recipe), each.seed, work, device, (*pupils, path.resolve())
            )
            for each in recipe.origins()
        }
        return cls(path, recipe, origins, work, device)

    def write(self, output: Path) -> ModelFolder:
        recipe = self.recipe
        dev = {name: labelled_logs(source) for name, source in recipe.dev.items()}
        labelled = [[labelled_logs(each) for each in stage.labelled] for stage in recipe.stages]
        output.resolve().parent.mkdir(parents=True, exist_ok=True)
        with replacing(output) as draft:
            policy, lexicon = self._starting_point()
            annotated = [log for name in recipe.calibrate_on for log in dev[name]]
            if annotated and not (
                isinstance(policy, Network) and all(log.has_links for log in annotated)
            ):
                raise UnbraidError(
                    f"{self.path}: `calibrate_on` needs our own network, and logs whose every link "
                    "is annotated; leave it out"
                )
            policy.to(self.device)
            model = Model(lexicon, policy)
            check = partial(_watch, model, next(iter(dev.values()), []))
            for number, (stage, logs) in enumerate(zip(recipe.stages, labelled, strict=True)):
                folder = self.work / self._name(number + 1)
                if not finished(policy, stage, folder):
                    step = self._step(stage, logs, policy, model, folder)
                    optimise(policy, stage, step, folder, [recipe.seed, number], check)
                if isinstance(stage, Reinforce):
                    plot_log(folder)
            if annotated and isinstance(policy, Network):
                policy.settings.temperature *= best_temperature(model, annotated)
            self._describe(save_model(draft, policy, lexicon, self._credits()), output.name, dev)
        return ModelFolder(output.resolve())

    def _name(self, stages: int) -> str:
        """Names the work of the first `stages`. It changes when anything that they rest on does."""
        recipe = self.recipe
        settings = msgspec.structs.replace(
            recipe, stages=recipe.stages[:stages], dev={}, calibrate_on=[], weaknesses=[]
        )
        rests_on = [
            each._name(len(each.recipe.stages)) if isinstance(each, _Run) else each.manifest
            for each in self.origins.values()
        ]
        digest = hashlib.sha256(msgspec.json.encode([settings, rests_on])).hexdigest()[:8]
        return f"{self.path.stem}-seed{recipe.seed}-stage{stages}-{digest}"

    def _starting_point(self) -> tuple[Policy, Lexicon]:
        recipe = self.recipe
        if recipe.start:
            return load_policy(self._folder(recipe.start))
        assert recipe.policy is not None
        sources = [Source(recipe.word_counts)] if recipe.word_counts else recipe.stages[0].sources()
        texts = (
            each.text for source in sources for chat in channels(source) for each in speech(chat)
        )
        lexicon = Lexicon(tokenizer_of(recipe.policy.encoder), WordCounts.of(texts))
        torch.manual_seed(recipe.seed)
        settings = copy(recipe.policy)  # Calibration changes them, and `_name` must not change.
        policy = new_policy(settings, lexicon.tokenizer.get_vocab_size())
        policy.start_from_pretrained()
        return policy, lexicon

    def _step(
        self,
        stage: AnyStage,
        logs: list[list[LabelledLog]],
        policy: Policy,
        model: Model,
        folder: Path,
    ) -> Step:
        lessons = [
            Lesson.join([_lesson(log, model, source) for log in its_logs])
            for source, its_logs in zip(stage.labelled, logs, strict=True)
        ]
        if isinstance(stage, SelfTraining):
            folders = map(self._folder, stage.teachers)
            teachers = [runnable_model(each, self.device) for each in folders] or [model]
            lessons += [
                _taught(source, teachers, model, folder / f"guesses-{number}.npy")
                for number, source in enumerate(stage.unlabelled)
            ]
        for lesson, source in zip(lessons, stage.sources(), strict=True):
            if not len(lesson.targets):
                raise UnbraidError(
                    f"{source.paths[0]}: has no reply links to learn from; check the recipe"
                )
        shares = [source.share for source in stage.sources()]
        weighted = list(zip(lessons, shares, strict=True))
        if isinstance(stage, Reinforce):
            return reinforce_step(policy, weighted, stage)
        return supervised_step(policy, weighted, stage)

    def _folder(self, named: Origin) -> ModelFolder:
        origin = self.origins[named]
        if isinstance(origin, ModelFolder):
            return origin
        path = self.work / origin._name(len(origin.recipe.stages)) / "model"
        return ModelFolder(path) if path.exists() else origin.write(path)

    def _credits(self) -> list[str]:
        recipe = self.recipe
        credits = (
            [f"Tokenizer and starting weights: {recipe.policy.encoder}"] if recipe.policy else []
        )
        credits += [source.credit for stage in recipe.stages for source in stage.sources()]
        for each in self.origins.values():
            credits += each._credits() if isinstance(each, _Run) else each.manifest.credits
        return list(filter(None, dict.fromkeys(credits)))

    def _describe(self, folder: ModelFolder, name: str, dev: dict[str, list[LabelledLog]]) -> None:
        """Add the recipe and the card, whose scores are those of the folder as it was saved."""
        model = runnable_model(folder)
        scores = {data: _evaluate(model, logs) for data, logs in dev.items()}
        origin = (
            f"`unbraid train {self.path.name} --seed {self.recipe.seed}`, kept here as `{RECIPE}`."
        )
        card = model_card(name, folder.manifest, origin, scores, self.recipe.weaknesses)
        (folder.path / CARD).write_text(card, "utf-8")
        (folder.path / RECIPE).write_bytes(self.path.read_bytes())


def _lesson(log: LabelledLog, model: Model, source: Source) -> Lesson:
    return from_labels(log, model, source.prompt_minutes, source.start_minutes)


def _taught(source: Source, teachers: list[Model], student: Model, cache: Path) -> Lesson:
    chats = list(channels(source))
    if not cache.exists():
        logger.info("%s: asking %d teachers", source.paths[0], len(teachers))
        cache.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cache) as draft:
            np.save(draft, teaching.consensus(chats, teachers, student))
    return teaching.from_guesses(chats, np.load(cache), student)


def _evaluate(model: Model, logs: list[LabelledLog]) -> Figures:
    return evaluate(logs, partial(link, model=model, ignore_native=True))


def _watch(model: Model, logs: list[LabelledLog]) -> Figures:
    scores = _evaluate(model, logs) if logs else {}
    return {f"dev_{name}": scores[name] for name in WATCHED if name in scores}
