"""What the experiments share: supervised starts, reinforce stages on them, and their predictions.

Everything is kept under runs/paper, so a script picks up where it or another left off.
"""

import hashlib
import json
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self, get_args

import msgspec
import numpy as np

from unbraid.evaluation import LabelledLog, load_labelled, parent_indexes, score
from unbraid.linking import Decoding, Model, ModelFolder
from unbraid.linking.decoding import Decoder
from unbraid.linking.linker import speech
from unbraid.training import Policy, train
from unbraid.training.lessons import Lesson, encode, from_labels
from unbraid.training.optimisation import Figures, finished, optimise, read_log
from unbraid.training.recipe import Reinforce, Supervised, expand
from unbraid.training.reinforce import reinforce_step
from unbraid.training.storage import load_policy
from unbraid.training.supervised import supervised_step

CORPUS, STARTS = Path("data/irc-disentanglement"), Path("recipes/paper/starts")
RUNS, PLOTS = Path("runs/paper"), Path("docs/plots")
SEEDS = range(3)
TRIALS = tomllib.loads(Path(__file__).with_name("trials.toml").read_text())


@cache
def logs(*patterns: str) -> list[LabelledLog]:
    """Such as "dev", or "train/2005*.annotation.txt"."""
    return load_labelled(expand([str(CORPUS / each) for each in patterns]))


def settings(trial: str) -> dict[str, Any]:
    """A table of trials.toml, over the one that it is `like`."""
    own = dict(TRIALS[trial])
    return (settings(own.pop("like")) if "like" in own else {}) | own


@dataclass(frozen=True)
class Run:
    """A supervised start, and perhaps a trial's stage after it."""

    start: str
    """A recipe in STARTS, or else a model's name or folder."""
    seed: int = 0
    trial: str | None = None

    def then(self, trial: str) -> Self:
        return type(self)(self.start, self.seed, trial)

    def predictions(self, split: str, decoding: Decoding = "conversation") -> list[list[int]]:
        path = self._folder() / f"{split}.json"
        if not path.exists():
            policy, model = self._trained()
            each = [_predict(log, policy, model) for log in logs(split)]
            path.write_text(json.dumps(each))
        return [each[decoding] for each in json.loads(path.read_text())]

    def scores(self, split: str, decoding: Decoding = "conversation") -> Figures:
        return score(logs(split), self.predictions(split, decoding))

    def log(self) -> list[Figures]:
        return read_log(self._folder())

    def _origin(self) -> ModelFolder:
        recipe, path = STARTS / f"{self.start}.toml", RUNS / "starts" / f"{self.start}-{self.seed}"
        if not recipe.exists():
            return ModelFolder(self.start)
        return ModelFolder(path) if path.exists() else train(recipe, path, seed=self.seed)

    def _folder(self) -> Path:
        rests_on = [
            self._origin().manifest.checksums,
            self.trial and [settings(self.trial), self.seed],
        ]
        digest = hashlib.sha256(msgspec.json.encode(rests_on, order="sorted")).hexdigest()[:12]
        folder = RUNS / "trials" / digest
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _trained(self) -> tuple[Policy, Model]:
        policy, lexicon = load_policy(self._origin())
        model = Model(lexicon, policy)
        if self.trial:
            stage = msgspec.convert(settings(self.trial), Supervised | Reinforce)
            if not finished(policy, stage, self._folder()):
                lesson = _lesson(self.start, tuple(stage.labelled[0].paths))
                make_step = reinforce_step if isinstance(stage, Reinforce) else supervised_step
                step = make_step(policy, [(lesson, 1.0)], stage)
                optimise(policy, stage, step, self._folder(), [self.seed, 1])
        return policy, model


@cache
def _lesson(start: str, patterns: tuple[str, ...]) -> Lesson:
    """The seeds of one start read chat alike, so they share this."""
    policy, lexicon = load_policy(Run(start)._origin())
    return Lesson.join([from_labels(log, Model(lexicon, policy)) for log in logs(*patterns)])


def _predict(log: LabelledLog, policy: Policy, model: Model) -> dict[Decoding, list[int]]:
    """Context lines that no judged message can answer are read, but not scored."""
    window = policy.reach.window
    stretch = encode(log.messages, model)
    first = max(len(speech(log.messages[: log.judged[0]])) - window, 0)
    probabilities = np.zeros((len(stretch), window + 1), np.float32)
    probabilities[:first, 0] = 1
    probabilities[first:] = policy.score(stretch, first, None)[0]
    return {
        decoding: parent_indexes(Decoder(window, decoding).decode(log.messages, probabilities))
        for decoding in get_args(Decoding)
    }
