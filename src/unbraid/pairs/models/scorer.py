"""All that training and prediction know of a network."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, Self, TypeVar

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from unbraid.chat import Message
from unbraid.linking.folder import TOKENIZER
from unbraid.linking.stretch import Array
from unbraid.pairs.recipe import Recipe
from unbraid.pairs.sets import PairSet, Task
from unbraid.training.optimisation import Step

R = TypeVar("R", bound=Recipe)


class Course(NamedTuple):
    steps_per_epoch: int
    step_at: Callable[[int], Step]
    """The step with that number, counted from 0."""


class PairNetwork(nn.Module, ABC, Generic[R]):
    def __init__(self, recipe: R, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.recipe, self.tokenizer = recipe, tokenizer

    @classmethod
    @abstractmethod
    def untrained(cls, recipe: R, pair_set: PairSet) -> Self:
        """With whatever pretrained weights the recipe names."""

    @classmethod
    @abstractmethod
    def shaped_for(cls, recipe: R, folder: Path, weights: dict[str, Tensor]) -> Self:
        """Ready to load `weights`, from what `save_parts` wrote. Fetches nothing."""

    def save_parts(self, folder: Path) -> None:
        """Write all but the weights."""
        self.tokenizer.save(str(folder / TOKENIZER), pretty=False)

    @abstractmethod
    def course(self, pair_set: PairSet) -> Course: ...

    @abstractmethod
    def probabilities(
        self, task: Task, messages: Sequence[Message], first: Array, second: Array
    ) -> Array:
        """[pair] for pairs of indexes into `messages`. Called in evaluation mode."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def autocast(self) -> torch.autocast:
        return self.recipe.schedule(1).autocast(self.device)


def saved_tokenizer(folder: Path) -> Tokenizer:
    return Tokenizer.from_file(str(folder / TOKENIZER))
