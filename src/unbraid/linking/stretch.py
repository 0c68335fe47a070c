"""A stretch of chat as columns of numbers: what every policy reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TOKENS, TERMS, MENTIONS = 32, 24, 3  # The most that are kept of one message.
PADDING_TOKEN, MENTION_TOKEN = 0, 1  # [PAD] and [unused0] in BERT's vocabulary.
NOBODY = -1  # The author of a message that names none.


@dataclass(slots=True)
class Stretch:
    """Consecutive messages, system lines left out. Several channels may follow one another."""

    position: Array  # [message] earlier messages of its channel; nothing links further back.
    ahead: Array  # [message] later messages that each step of a policy may look at.
    known: Array  # [message] distance to the parent that the platform recorded, or 0.
    thread: Array  # [message] code of its platform thread or topic, or 0 at the top level.
    closed: Array  # [message] true if that thread is a single conversation.
    minute: Array  # [message] its stamp in whole minutes, or NaN.
    author: Array  # [message] a person's code, or NOBODY.
    mentions: Array  # [message, MENTIONS] people's codes, then zeros.
    tokens: Array  # [message, TOKENS] token ids, then padding.
    terms: Array  # [message, TERMS] terms for word overlap, then zeros.
    cues: Array  # [message, cue] counts and flags of its text (`encoding.CUES`).
    text: Array  # [message] the strings themselves, for policies with a tokenizer of their own.

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(*(getattr(self, column)[rows] for column in self.__slots__))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """A copy of `parts`, one after another."""
        return cls(
            *(np.concatenate([getattr(part, column) for part in parts]) for column in cls.__slots__)
        )
