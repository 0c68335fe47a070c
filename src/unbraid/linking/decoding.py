"""Probabilities to links: one pass in order, keeping whatever the platform recorded."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np
from msgspec.structs import astuple

from unbraid.chat import Message, Row
from unbraid.linking.bands import earlier
from unbraid.linking.native import honour_native
from unbraid.linking.past import Past, TemporaryPast, closed_thread
from unbraid.linking.stretch import Array

Decoding = Literal["conversation", "argmax"]
NEGLIGIBLE = 1e-3  # Candidates less likely than this do not sway the choice of a conversation.

_Options = Iterable[tuple[int, float]]  # (distance, probability), the likeliest first.
_MESSAGE_FIELDS = len(Message.__struct_fields__)


class Decoder:
    """Links a stream of messages in which each channel's come together and in order.

    By "conversation", it sums the candidates' probabilities by conversation, takes the likeliest
    conversation, then the likeliest parent inside it. By "argmax", it takes the likeliest parent.
    """

    def __init__(
        self,
        window: int,
        decoding: Decoding = "conversation",
        new_past: Callable[[], Past] = TemporaryPast,
    ) -> None:
        self._window, self._by_conversation = window, decoding == "conversation"
        self._ids: list[str] = []  # Of the candidates, the latest last.
        self._conversations: list[str] = []
        self._channel: str | None = None
        self._new_past, self._past = new_past, new_past()

    def resume(self, spoken: Sequence[Row]) -> None:
        """Go on from rows that were linked earlier, and that `new_past` knows already."""
        self._ids = [row.id for row in spoken[-self._window :]]
        self._conversations = [row.conversation_id for row in spoken[-self._window :]]

    def decode(self, messages: Sequence[Message], probabilities: Array) -> list[Row]:
        """`probabilities` [message, candidate] has a row for each message but system lines."""
        ids, conversations = self._ids, self._conversations
        likeliest = probabilities.argmax(axis=1).tolist()
        contested = _contested(probabilities) if self._by_conversation else {}
        rows: list[Row] = []
        spoken: list[Row] = []
        for message in messages:
            row = Row(*astuple(message)[:_MESSAGE_FIELDS])
            rows.append(row)
            if message.kind == "system":
                row.conversation_id = row.id
                continue
            if row.channel != self._channel:
                self._channel, self._past = row.channel, self._new_past()
            ids.append(row.id)
            conversations.append(row.id)
            options = contested.get(len(spoken))
            distance = (
                self._within_best_conversation(options) if options else likeliest[len(spoken)]
            )
            row.parent_id = ids[-1 - distance] if distance else None
            row.conversation_id = conversations[-1 - distance]
            honour_native(row, self._past)
            self._past.add(row)
            conversations[-1] = row.conversation_id
            spoken.append(row)
        if spoken:
            self._set_confidence(spoken, probabilities)
        del ids[: -self._window], conversations[: -self._window]
        return rows

    def _within_best_conversation(self, options: _Options) -> int:
        """The chosen distance."""
        totals: dict[str, float] = {}
        likeliest: dict[str, int] = {}
        for distance, probability in options:
            conversation = self._conversations[-1 - distance]
            totals[conversation] = totals.get(conversation, 0.0) + probability
            likeliest.setdefault(conversation, distance)
        return likeliest[max(totals, key=totals.__getitem__)]

    def _set_confidence(self, rows: list[Row], probabilities: Array) -> None:
        """The probability of all the candidates in the chosen conversation, or that of a start."""
        labels = np.fromiter(map(hash, self._conversations), np.int64)
        chosen = earlier(labels, self._window)[-len(rows) :] == labels[-len(rows) :, None]
        chosen[:, 0] = [row.parent_id is None for row in rows]
        totals = (probabilities * chosen).sum(axis=1, dtype=np.float64).clip(max=1).round(4)
        for row, total in zip(rows, totals.tolist(), strict=True):
            if row.link_source == "model" and not closed_thread(row):
                row.confidence = total


def _contested(probabilities: Array) -> dict[int, _Options]:
    """By row, the options where no candidate has a majority."""
    unsure = np.flatnonzero(probabilities.max(axis=1) <= 0.5)
    at, distance = np.nonzero(probabilities[unsure] > NEGLIGIBLE)
    likelihood = probabilities[unsure[at], distance]
    order = np.lexsort((-likelihood, at))
    distances, likelihoods = distance[order].tolist(), likelihood[order].tolist()
    stops = np.bincount(at, minlength=len(unsure)).cumsum().tolist()
    return {
        row: zip(distances[start:stop], likelihoods[start:stop], strict=True)
        for row, start, stop in zip(unsure.tolist(), [0, *stops], stops, strict=False)
    }
