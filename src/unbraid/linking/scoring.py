"""The contract between a policy and everything that uses one, and a stream of its scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import msgspec
import numpy as np

from unbraid.chat import Message
from unbraid.linking.encoding import Encoder
from unbraid.linking.lexicon import Lexicon
from unbraid.linking.stretch import Array, Stretch


class Reach(msgspec.Struct, frozen=True):
    """How far a policy sees, in messages. System lines do not count."""

    window: int
    """The earlier messages that are candidates."""
    look_ahead: int
    """The later messages that one step of the policy reads."""
    behind: int
    """Nothing further back than this changes a message's scores."""
    ahead: int
    """Nor does anything further ahead than this."""


class Scorer(Protocol):
    """A policy that is ready to run."""

    @property
    def reach(self) -> Reach: ...

    @property
    def history(self) -> int:
        """The earlier rows that `score` needs."""

    def score(self, stretch: Stretch, first: int, memory: Array | None) -> tuple[Array, Array]:
        """Probabilities [message, candidate] and memory [message, any] of the rows from `first`.

        `memory` is what earlier calls returned for the window before `first`, if there is any.
        """


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    scorer: Scorer


class ScoreStream:
    """Messages in, probabilities out, as soon as no later message can change them."""

    def __init__(self, model: Model, look_ahead: bool = True) -> None:
        self._scorer = model.scorer
        reach = model.scorer.reach
        self._lag = reach.ahead * look_ahead
        self._encoder = Encoder(model.lexicon, reach.window, reach.look_ahead * look_ahead)
        self._stretch = self._encoder.encode([])  # History, then the rows that still wait.
        self._first = 0  # The first of those that wait.
        self._memory: Array | None = None  # [at most a window of the rows before it, any]

    def feed(self, messages: Sequence[Message], last: bool = False) -> Array:
        """[message, candidate] for the next messages that are ready: all, if these are the `last`.

        Each channel's messages come together and in order, and none is a system line.
        """
        first, window = self._first, self._scorer.reach.window
        self._stretch = stretch = Stretch.join([self._stretch, self._encoder.encode(messages)])
        ready = len(stretch) - first - (0 if last else self._lag)
        if ready <= 0:
            return np.empty((0, window + 1), np.float32)
        probabilities, memory = self._scorer.score(stretch, first, self._memory)
        older = memory[:0] if self._memory is None else self._memory
        self._memory = np.concatenate([older, memory[:ready][-window:]])[-window:]
        self._first = min(self._scorer.history, first + ready)
        self._stretch = stretch[first + ready - self._first :]
        return probabilities[:ready]
