"""Self-training: teachers answer for unlabelled chat, seeing all that their student will not."""

from collections.abc import Sequence

import numpy as np

from unbraid.chat import Message
from unbraid.linking.linker import score, speech
from unbraid.linking.scoring import Model
from unbraid.linking.stretch import Array, Stretch
from unbraid.training.lessons import Lesson, encode

_CHUNK = 256


def same_conversation(parents: Array) -> Array:
    """[message, candidate] probability of a shared conversation, given the parents'."""
    window = parents.shape[1] - 1
    together = np.ones(parents.shape, parents.dtype)
    oldest_first = np.ascontiguousarray(parents[:, :0:-1], np.float32)
    pairs = np.eye(window + _CHUNK, dtype=np.float32)  # Among the window and a chunk after it.
    for row, weights in enumerate(oldest_first):
        at = row % _CHUNK
        if row and not at:
            pairs[:window, :window] = pairs[_CHUNK:, _CHUNK:]
        near = slice(at, at + window)
        shared = pairs[at + window, near] = pairs[near, at + window] = weights @ pairs[near, near]
        together[row, :0:-1] = shared
    return together.clip(max=1)


def consensus(
    chats: Sequence[Sequence[Message]], teachers: Sequence[Model], student: Model
) -> Array:
    """[message, candidate] the teachers' mean probabilities for several channels, end to end."""
    parts = []
    for spoken in map(speech, chats):
        total = np.zeros((len(spoken), student.scorer.reach.window + 1), np.float32)
        for teacher in teachers:
            guesses = score(spoken, teacher)[:, : total.shape[1]]
            total[:, : guesses.shape[1]] += guesses
        parts.append((total / len(teachers)).astype(np.float16))
    return np.concatenate(parts)


def from_guesses(chats: Sequence[Sequence[Message]], parents: Array, student: Model) -> Lesson:
    """A lesson from several channels and their `consensus`, end to end."""
    stretch = Stretch.join([encode(messages, student) for messages in chats])
    yes = np.ones(len(parents), bool)
    return Lesson(stretch, parents, same_conversation(parents), certain=~yes, may_start=yes)
