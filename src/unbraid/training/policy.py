"""The policy contract: all that training, decoding and evaluation know of a model."""

from abc import ABC, abstractmethod
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from unbraid.linking.scoring import Reach
from unbraid.linking.stretch import Array, Stretch

RULED_OUT = -1e4  # Added to the logit of what cannot be. Finite, so that 0 times it is 0.

Count = Annotated[int, msgspec.Meta(ge=0)]
Positive = Annotated[int, msgspec.Meta(gt=0)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class PolicySettings(msgspec.Struct, tag_field="kind", forbid_unknown_fields=True):
    """A recipe's `[policy]` table. Each kind of policy adds its own settings."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """The Hugging Face name or folder of the tokenizer and the pretrained weights."""
    window: Annotated[int, msgspec.Meta(gt=0, le=250)] = 100
    """The earlier messages that are candidates."""


class Scores(NamedTuple):
    links: Tensor
    """[message, candidate] logits. Candidate 0 starts a conversation; d is d messages back."""
    together: Tensor | None = None
    """[message, candidate] logits that the two share a conversation, if the policy has a view."""
    draft: "Scores | None" = None
    """Earlier scores on which these improve. They are trained too."""
    topics: Tensor | None = None
    """[message, any] vectors whose cosines say how alike two texts are, if the policy has them."""


class Policy(nn.Module, ABC):
    """Maps a stretch of chat to logits over each message's candidate parents.

    The stretch says how far to look ahead, and `features.allowed_parents` what its channels,
    known links and platform threads rule out.
    """

    def __init__(self, settings: PolicySettings, vocabulary: int) -> None:
        super().__init__()
        self.settings = settings

    @property
    @abstractmethod
    def reach(self) -> Reach: ...

    @abstractmethod
    def forward(self, stretch: Stretch) -> Scores: ...

    def start_from_pretrained(self) -> None:
        """Take weights from `settings.encoder`. Not called for a policy that is loaded."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @property
    def history(self) -> int:
        return self.reach.behind

    def links_from(self, stretch: Stretch, first: int) -> Tensor:
        """[message, candidate] logits of the rows from `first`, which a policy may get cheaply."""
        links: Tensor = self(stretch).links[first:]
        return links

    def score(self, stretch: Stretch, first: int, memory: Array | None) -> tuple[Array, Array]:
        """Run as a `Scorer` that reads its history again each time, and so needs no memory."""
        was_training = self.training
        with torch.no_grad():
            links = self.eval().links_from(stretch, first)
        self.train(was_training)
        return links.softmax(dim=1).cpu().numpy(), np.empty((len(links), 0), np.float32)
