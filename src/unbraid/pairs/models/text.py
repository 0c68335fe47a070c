"""What the models that read two messages alone share: batches of pairs, and equation 5."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from unbraid.chat import Message
from unbraid.linking.stretch import Array
from unbraid.pairs.models.encoders import tokenised
from unbraid.pairs.models.scorer import Course, PairNetwork
from unbraid.pairs.recipe import TextRecipe
from unbraid.pairs.sets import PairSet, Task
from unbraid.pairs.timeline import HOUR
from unbraid.training.optimisation import Figures

R = TypeVar("R", bound=TextRecipe)

_POOL = 16  # Batches among which training pairs are sorted by length.


class Batch(NamedTuple):
    texts: Sequence[str]  # [message]
    encodings: Sequence[Encoding]  # [message] without special tokens.
    first: Array  # [pair] indexes of messages.
    second: Array
    cues: Array  # [pair, cue] the time gap and the same-speaker flag, if the recipe wants them.

    def only(self, chosen: Array) -> "Batch":
        return Batch(
            self.texts, self.encodings, self.first[chosen], self.second[chosen], self.cues[chosen]
        )

    def lengths(self) -> Array:
        """[pair] tokens in the two messages."""
        each = np.array(list(map(len, self.encodings)), np.intp)
        total: Array = each[self.first] + each[self.second]
        return total


class TextNetwork(PairNetwork[R]):
    head: nn.Module

    def __init__(self, recipe: R, tokenizer: Tokenizer) -> None:
        super().__init__(recipe, tokenizer)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # A typed "[SEP]" is text.
        self.cue_width = 2 * recipe.cues
        self.dropout = nn.Dropout(recipe.dropout)

    @abstractmethod
    def represent(self, batch: Batch) -> Tensor:
        """[pair, width] what `head` reads, along with any cues."""

    def forward(self, batch: Batch) -> Tensor:
        """[pair] logits."""
        with self.autocast():
            vectors = self.dropout(self.represent(batch))
        cues = torch.as_tensor(batch.cues, device=self.device)
        logits: Tensor = self.head(torch.cat([vectors.float(), cues], dim=1))
        return logits[:, 0]

    def batch_of(self, messages: Sequence[Message], first: Array, second: Array) -> Batch:
        used, (first, second) = np.unique(np.stack([first, second]), return_inverse=True)
        chosen = [messages[at] for at in used.tolist()]
        texts = [each.text for each in chosen]
        times = np.array([each.seconds for each in chosen])
        gap = np.nan_to_num(times[second] - times[first]).clip(0, HOUR)
        people = np.array([each.person or at for at, each in enumerate(chosen)], object)
        # Centred and scaled to about the spread of the vectors that they join.
        cues = np.stack([np.log1p(gap / 60) - 2, 2.0 * (people[first] == people[second])], axis=1)
        encodings = tokenised(self.tokenizer, texts, self.recipe.tokens)
        return Batch(texts, encodings, first, second, cues[:, : self.cue_width].astype(np.float32))

    def scoring_order(self, batch: Batch) -> Array:
        """[pair] an order in which batches are cheap."""
        return np.argsort(batch.lengths(), kind="stable")

    def probabilities(
        self, task: Task, messages: Sequence[Message], first: Array, second: Array
    ) -> Array:
        everything = self.batch_of(messages, first, second)
        found = np.empty(len(first), np.float32)
        for chosen in _runs(self.scoring_order(everything), max(self.recipe.batch, 64)):
            found[chosen] = self(everything.only(chosen)).sigmoid().cpu().numpy()
        return found

    def course(self, pair_set: PairSet) -> Course:
        pairs, recipe = pair_set.train, self.recipe
        everything = self.batch_of(pair_set.messages, pairs.first, pairs.second)
        lengths, steps = everything.lengths(), math.ceil(len(pairs) / recipe.batch)

        @lru_cache(maxsize=1)
        def batches(epoch: int) -> list[Array]:
            """Every pair once, with others of about its length."""
            random = np.random.default_rng([recipe.seed, epoch])
            pools = _runs(random.permutation(len(pairs)), _POOL * recipe.batch)
            order = np.concatenate([pool[np.argsort(lengths[pool])] for pool in pools])
            runs = _runs(order, recipe.batch)
            return [runs[at] for at in random.permutation(steps)]

        def step(number: int, _: np.random.Generator) -> Figures:
            chosen = batches(number // steps)[number % steps]
            labels = torch.as_tensor(pairs.label[chosen], device=self.device).float()
            loss = binary_cross_entropy_with_logits(self(everything.only(chosen)), labels)
            loss.backward()
            self.add_l2_gradient(recipe.l2 / len(pairs))  # Equation 5 sums what `loss` averages.
            return {"loss": loss.item()}

        return Course(steps, lambda number: partial(step, number))

    @torch.no_grad()
    def add_l2_gradient(self, weight: float) -> None:
        """That of `weight * ‖Θ‖²`. As in the paper, Θ leaves out the embedding tables."""
        for module in self.modules():
            for each in module.parameters(recurse=False):
                if each.grad is not None and not isinstance(module, nn.Embedding):
                    each.grad.add_(each, alpha=2 * weight)


def _runs(order: Array, size: int) -> list[Array]:
    return [order[at : at + size] for at in range(0, len(order), size)]
