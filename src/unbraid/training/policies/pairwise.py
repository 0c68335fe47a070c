"""What the published baselines share: each message weighs its candidates alone, looking back."""

from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor

from unbraid.linking.bands import earlier
from unbraid.linking.features import (
    MESSAGE_FEATURES,
    PAIR_FEATURES,
    UNIT,
    Features,
    describe,
    history_needed,
)
from unbraid.linking.mentions import REMEMBERED
from unbraid.linking.scoring import Reach
from unbraid.linking.stretch import Array, Stretch
from unbraid.training.policy import RULED_OUT, Policy, Scores

FEATURES = PAIR_FEATURES + MESSAGE_FEATURES


class PairwisePolicy(Policy):
    """A policy that needs no scores of earlier messages, and so spends nothing on its history."""

    @property
    def reach(self) -> Reach:
        window = self.settings.window
        return Reach(window, look_ahead=0, behind=REMEMBERED + history_needed(window), ahead=0)

    @abstractmethod
    def logits(self, stretch: Stretch, candidates: Array, features: Features[Array]) -> Tensor:
        """[message, candidate]. `candidates` holds rows of `stretch`; column 0 is the message's.

        `features.behind` is false where there is no such candidate.
        """

    def forward(self, stretch: Stretch) -> Scores:
        return Scores(self.links_from(stretch, 0))

    def links_from(self, stretch: Stretch, first: int) -> Tensor:
        window = self.settings.window
        features = describe(stretch, window, look_ahead=0, first=first)
        candidates = earlier(np.arange(len(stretch)), window)[first:].copy()
        logits = self.logits(stretch, candidates, features).float()
        return logits + self.tensor(~features.allowed) * RULED_OUT

    def tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    def pair_features(self, features: Features[Array]) -> Tensor:
        """[message, candidate, FEATURES]: those of the pair, then those of the message."""
        pairs = self.tensor(features.pairs).permute(1, 2, 0) / UNIT
        messages = self.tensor(features.messages)[:, None].expand(-1, pairs.shape[1], -1)
        return torch.cat([pairs, messages], dim=2)
