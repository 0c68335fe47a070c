"""Models over a pretrained encoder: the paper's two (section 4.2), and a far cheaper one."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from unbraid.chat import Message
from unbraid.linking.stretch import Array
from unbraid.pairs.models.encoders import (
    Encoder,
    Sentences,
    blank_encoder,
    padded,
    pretrained_encoder,
)
from unbraid.pairs.models.layers import States, attention_over_attention, dense
from unbraid.pairs.models.scorer import saved_tokenizer
from unbraid.pairs.models.text import Batch, TextNetwork
from unbraid.pairs.recipe import TextRecipe
from unbraid.pairs.sets import PairSet
from unbraid.training.pretrained import tokenizer_of

_SPECIAL, _PADDING = 2, 3  # Whose a token is, beside 0 and 1 for the two messages.


class EncoderNetwork(TextNetwork[TextRecipe]):
    def __init__(self, recipe: TextRecipe, tokenizer: Tokenizer, encoder: Encoder) -> None:
        super().__init__(recipe, tokenizer)
        self.config = encoder.config

    @classmethod
    def untrained(cls, recipe: TextRecipe, pair_set: PairSet) -> Self:
        encoder = pretrained_encoder(recipe.encoder, 2 * recipe.tokens)
        return cls(recipe, tokenizer_of(recipe.encoder), encoder)

    @classmethod
    def shaped_for(cls, recipe: TextRecipe, folder: Path, weights: dict[str, Tensor]) -> Self:
        return cls(recipe, saved_tokenizer(folder), blank_encoder(folder))

    def save_parts(self, folder: Path) -> None:
        super().save_parts(folder)
        self.config.save_pretrained(folder)


class BertSpc(EncoderNetwork):
    """Reads both messages in one pass."""

    VECTORS = 1  # How many of the encoder's width `pooled` joins.

    def __init__(self, recipe: TextRecipe, tokenizer: Tokenizer, encoder: Encoder) -> None:
        super().__init__(recipe, tokenizer, encoder)
        self.encoder = encoder
        self.head = nn.Linear(self.VECTORS * self.config.hidden_size + self.cue_width, 1)

    def represent(self, batch: Batch) -> Tensor:
        tokens, types, owners = [], [], []
        for at in zip(batch.first.tolist(), batch.second.tolist(), strict=True):
            joined = self.tokenizer.post_process(*(batch.encodings[each] for each in at))
            tokens.append(joined.ids)
            types.append(joined.type_ids)
            owners.append([_SPECIAL if each is None else each for each in joined.sequence_ids])
        owner = padded(owners, self.device, _PADDING)  # [pair, token]
        inputs = {"input_ids": padded(tokens, self.device), "attention_mask": owner != _PADDING}
        if getattr(self.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = padded(types, self.device)
        return self.pooled(self.encoder(**inputs).last_hidden_state, owner)

    def pooled(self, states: Tensor, owner: Tensor) -> Tensor:
        """[pair, token, width] to [pair, VECTORS * width]"""
        return states[:, 0]


class BertSpcAoa(BertSpc):
    VECTORS = 2

    def pooled(self, states: Tensor, owner: Tensor) -> Tensor:
        def message(number: int) -> States:
            real = owner == number
            real[:, 0] |= ~real.any(dim=1)  # [CLS] stands in for an empty message.
            return States(states, real)

        return torch.cat([attention_over_attention(message(0), message(1)), states[:, 0]], dim=1)


class Cosine(EncoderNetwork):
    """Not in the paper: reads each message once, and learns only how to weigh their likeness."""

    def __init__(self, recipe: TextRecipe, tokenizer: Tokenizer, encoder: Encoder) -> None:
        super().__init__(recipe, tokenizer, encoder)
        self.sentences = Sentences(encoder, tokenizer, recipe.tokens)
        self.head = dense(3 + self.cue_width, 32)

    def batch_of(self, messages: Sequence[Message], first: Array, second: Array) -> Batch:
        batch = super().batch_of(messages, first, second)
        with self.autocast():
            self.sentences.read(batch.texts)  # All together, so that they are sorted by length.
        return batch

    def represent(self, batch: Batch) -> Tensor:
        sides = batch.first.tolist(), batch.second.tolist()
        first, second = (self.sentences.vectors([batch.texts[at] for at in side]) for side in sides)
        # A short message's cosine says less than a long one's.
        lengths = np.log1p([[len(batch.encodings[at]) for at in side] for side in sides]) - 3
        figures = np.column_stack([5 * (first * second).sum(axis=1) - 1, *lengths])
        return torch.as_tensor(figures, dtype=torch.float32, device=self.device)
