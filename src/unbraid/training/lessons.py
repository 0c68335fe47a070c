"""Chat together with the answers to learn, and random crops of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from unbraid.chat import Message
from unbraid.evaluation import LabelledLog
from unbraid.linking.bands import earlier
from unbraid.linking.encoding import Encoder
from unbraid.linking.linker import speech
from unbraid.linking.native import without_native
from unbraid.linking.scoring import Model
from unbraid.linking.stretch import Array, Stretch
from unbraid.metrics.conversations import components


@dataclass
class Lesson:
    stretch: Stretch
    parents: Array  # [message, candidate] probabilities; all zero where the parent is not known.
    together: Array  # [message, candidate] probability of the same conversation, or NaN.
    certain: Array  # [message] true if these are annotations rather than a teacher's guesses.
    may_start: Array  # [message] false if a start could not have been labelled, as with replies.

    @classmethod
    def join(cls, lessons: Sequence[Self]) -> Self:
        answers = zip(*(lesson._answers() for lesson in lessons), strict=True)
        return cls(Stretch.join([each.stretch for each in lessons]), *map(np.concatenate, answers))

    def _answers(self) -> tuple[Array, ...]:
        return self.parents, self.together, self.certain, self.may_start

    @cached_property
    def targets(self) -> Array:
        """The rows that have an answer."""
        return np.flatnonzero(self.parents.any(axis=1))

    @cached_property
    def _channel_ends(self) -> Array:
        return np.append(np.flatnonzero(self.stretch.position == 0), len(self.stretch))

    def crop(self, length: int, random: np.random.Generator) -> Self:
        """A view of `length` rows around a random target, as if the chat began at the first."""
        target = random.choice(self.targets)
        channel_end = self._channel_ends[np.searchsorted(self._channel_ends, target, "right")]
        start = max(min(target - random.integers(length), channel_end - length), 0)
        rows = slice(start, start + length)
        stretch = self.stretch[rows]
        position = np.minimum(stretch.position, np.arange(len(stretch), dtype=np.int32))
        stretch = replace(stretch, position=position)
        return type(self)(stretch, *(each[rows] for each in self._answers()))


def encode(messages: Sequence[Message], model: Model) -> Stretch:
    """One channel as `model` reads it, with the platform's replies and threads hidden."""
    reach = model.scorer.reach
    encoder = Encoder(model.lexicon, reach.window, reach.look_ahead)
    return encoder.encode(list(map(without_native, speech(messages))))


def from_labels(
    log: LabelledLog, model: Model, prompt_minutes: int = 0, start_minutes: int | None = None
) -> Lesson:
    """A log's answers. The two silences say what native replies teach of starts (`Source`)."""
    window = model.scorer.reach.window
    spoken = np.array([message.kind != "system" for message in log.messages])
    row_of = np.cumsum(spoken) - 1
    parents = np.zeros((spoken.sum(), window + 1), np.float16)
    for child, its_parents in log.parents.items():
        distances = [row_of[child] - row_of[each] for each in its_parents if spoken[each]]
        near = [each for each in distances if each <= window]
        if spoken[child] and near:
            parents[row_of[child], near] = 1 / len(near)

    together = np.full(parents.shape, np.nan, np.float16)
    if log.has_links:
        conversation = np.asarray(components(log.parents, len(spoken)))[spoken]
        labelled = np.isin(np.flatnonzero(spoken), list(log.parents))
        same = earlier(conversation, window) == conversation[:, None]
        # An unlabelled line is in a conversation if a link says so; otherwise nobody knows.
        known = labelled[:, None] & (same | earlier(labelled, window))
        together[known] = same[known]
    complete = np.full(len(parents), log.has_links)
    stretch = encode(log.messages, model)
    silence = np.diff(stretch.minute, prepend=np.nan).clip(min=0)
    may_start = complete | (silence < prompt_minutes)
    if start_minutes and not log.has_links:
        marked = [bool(each.reply_to or each.thread) for each in speech(log.messages)]
        starts = (silence >= start_minutes) & ~np.array(marked) & (stretch.mentions[:, 0] == 0)
        parents[starts, 0] = may_start[starts] = True
    return Lesson(stretch, parents, together, complete, may_start)
