"""The four models over fixed word vectors (section 4.1)."""

from abc import abstractmethod
from pathlib import Path
from typing import Self

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from unbraid.linking.stretch import Array
from unbraid.pairs.models.encoders import padded
from unbraid.pairs.models.layers import (
    BiLstm,
    Convolution,
    HierarchicalCnn,
    States,
    attention_over_attention,
    dense,
)
from unbraid.pairs.models.scorer import saved_tokenizer
from unbraid.pairs.models.text import Batch, TextNetwork
from unbraid.pairs.models.vectors import from_encoder, from_glove
from unbraid.pairs.recipe import WordRecipe
from unbraid.pairs.sets import PairSet


class WordNetwork(TextNetwork[WordRecipe]):
    """Encodes each message by itself, and then compares the two."""

    def __init__(self, recipe: WordRecipe, tokenizer: Tokenizer, table: Tensor) -> None:
        super().__init__(recipe, tokenizer)
        self.table = nn.Embedding.from_pretrained(table, freeze=True)
        encoders = (self.new_encoder(table.shape[1]) for _ in range(1 + recipe.independent))
        self.encoders = nn.ModuleList(encoders)
        self.head = self.new_head()

    @abstractmethod
    def new_encoder(self, width: int) -> nn.Module:
        """From `States` of word vectors to `States`."""

    @abstractmethod
    def compare(self, first: States, second: States) -> Tensor:
        """[pair, width]"""

    @abstractmethod
    def new_head(self) -> nn.Module: ...

    @classmethod
    def untrained(cls, recipe: WordRecipe, pair_set: PairSet) -> Self:
        if recipe.vectors is None:
            return cls(recipe, *from_encoder(recipe.encoder))
        texts = (each.text for each in pair_set.messages)
        return cls(recipe, *from_glove(recipe.vectors, texts))

    @classmethod
    def shaped_for(cls, recipe: WordRecipe, folder: Path, weights: dict[str, Tensor]) -> Self:
        return cls(recipe, saved_tokenizer(folder), weights["table.weight"])

    def scoring_order(self, batch: Batch) -> Array:
        return np.argsort(batch.second, kind="stable")  # Neighbouring pairs share their messages.

    def represent(self, batch: Batch) -> Tensor:
        first = self._encoded(self.encoders[0], batch, batch.first)
        return self.compare(first, self._encoded(self.encoders[-1], batch, batch.second))

    def _encoded(self, encoder: nn.Module, batch: Batch, indexes: Array) -> States:
        """Each message is encoded once, however many pairs hold it. An empty one is token 0."""
        distinct, places = np.unique(indexes, return_inverse=True)
        tokens = padded([batch.encodings[at].ids or [0] for at in distinct], self.device, -1)
        real, rows = tokens >= 0, torch.as_tensor(places, device=self.device)
        states = encoder(States(self.table(tokens * real) * real[..., None], real))
        return States(states.values.index_select(0, rows), real[rows])


class Shcnn(WordNetwork):
    def new_encoder(self, width: int) -> nn.Module:
        return HierarchicalCnn(width, self.recipe.kernels, self.recipe.kernel_size)

    def compare(self, first: States, second: States) -> Tensor:
        # After a ReLU, the zeros of padding exceed nothing.
        return (first.values.amax(dim=1) - second.values.amax(dim=1)).abs()

    def new_head(self) -> nn.Module:
        return dense(2 * self.recipe.kernels + self.cue_width, self.recipe.hidden)


class GcnnLstm(WordNetwork):
    def new_encoder(self, width: int) -> nn.Module:
        recipe = self.recipe
        gated = Convolution(width, recipe.kernels, recipe.kernel_size, gated=True)
        return nn.Sequential(gated, BiLstm(recipe.kernels, recipe.hidden))

    def compare(self, first: States, second: States) -> Tensor:
        return torch.cat([first.total(), second.total()], dim=1)

    def new_head(self) -> nn.Module:
        return dense(4 * self.recipe.hidden + self.cue_width, self.recipe.hidden)


class DualAttention(WordNetwork):
    def new_encoder(self, width: int) -> nn.Module:
        return BiLstm(width, self.recipe.hidden)

    def compare(self, first: States, second: States) -> Tensor:
        z1, z2 = first.total(), second.total()
        return torch.cat([z1, first.attended(z2), z2, second.attended(z1)], dim=1)

    def new_head(self) -> nn.Module:
        return dense(8 * self.recipe.hidden + self.cue_width, self.recipe.hidden)


class Aoa(WordNetwork):
    def new_encoder(self, width: int) -> nn.Module:
        return BiLstm(width, self.recipe.hidden)

    def compare(self, first: States, second: States) -> Tensor:
        return attention_over_attention(first, second)

    def new_head(self) -> nn.Module:
        return nn.Linear(2 * self.recipe.hidden + self.cue_width, 1)
