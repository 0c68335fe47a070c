"""A trained pair model, and its folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.linking.folder import WEIGHTS
from unbraid.linking.native import without_native
from unbraid.linking.stretch import Array
from unbraid.pairs.folders import Folder, Manifest
from unbraid.pairs.models import PairNetwork, network_for
from unbraid.pairs.recipe import AnyRecipe, Context
from unbraid.pairs.sets import Task
from unbraid.training.devices import usable_device

MODEL_FOLDER = Folder("pair model", "pair-model.json", "unbraid pairs train")


class _Manifest(Manifest):
    task: Task
    threshold: float
    recipe: AnyRecipe


@dataclass
class PairModel:
    network: PairNetwork[Any]
    task: Task
    threshold: float
    """From this probability up, a pair is positive. Chosen on the validation part."""

    def probabilities(self, messages: Sequence[Message], first: Array, second: Array) -> Array:
        """[pair] for pairs of indexes into `messages`, none of which is a system line."""
        with torch.no_grad():
            return self.network.eval().probabilities(self.task, messages, first, second)

    def rank(self, question: Message, answers: Sequence[Message]) -> list[float]:
        """The probability of each answer. This is a ranker for `Result.qa`."""
        if isinstance(self.network.recipe, Context):
            raise UnbraidError("a context model needs the whole chat; rank with another pair model")
        messages = list(map(without_native, [question, *answers]))
        second = np.arange(1, len(messages))
        scores: list[float] = self.probabilities(messages, 0 * second, second).tolist()
        return scores

    def write_into(self, folder: Path) -> None:
        self.network.save_parts(folder)
        weights = self.network.state_dict().items()
        save_file(
            {name: each.cpu().contiguous().clone() for name, each in weights}, folder / WEIGHTS
        )
        (folder / WEIGHTS).chmod(folder.stat().st_mode & 0o666)
        MODEL_FOLDER.seal(folder, _Manifest(self.task, self.threshold, self.network.recipe))

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        manifest = MODEL_FOLDER.open(folder, _Manifest)
        try:
            weights = load_file(Path(folder, WEIGHTS))
            network = network_for(manifest.recipe).shaped_for(
                manifest.recipe, Path(folder), weights
            )
            network.load_state_dict(weights)
        except (KeyError, RuntimeError) as error:
            raise UnbraidError(f"{folder}: its recipe and weights differ; copy it again") from error
        return cls(network.to(usable_device()), manifest.task, manifest.threshold)
