"""Probabilities to links: one pass in order, keeping whatever the platform recorded."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from msgspec.structs import astuple

from unbraid.chat import LinkSource, Message, Row
from unbraid.linking.stretch import Array

Decoding = Literal["conversation", "argmax"]
NEGLIGIBLE = 1e-4  # Candidates less likely than this are left out of a conversation's sum.

_MESSAGE_FIELDS = len(Message.__struct_fields__)


class Decoder:
    """Links a stream of messages in which each channel's come together and in order.

    By "conversation", it sums the candidates' probabilities by conversation, takes the likeliest
    conversation, then the likeliest parent inside it. By "argmax", it takes the likeliest parent.
    """

    def __init__(self, window: int, decoding: Decoding = "conversation") -> None:
        self._window, self._by_conversation = window, decoding == "conversation"
        self._open(None)

    def _open(self, channel: str | None) -> None:
        self._channel = channel
        # The candidates, latest first from index 1. Index 0 is the message being linked.
        self._ids: deque[str] = deque(maxlen=self._window + 1)
        self._conversations: deque[str] = deque(maxlen=self._window + 1)
        self._conversation_of: dict[str, str] = {}  # For replies, which may reach any way back.
        self._latest_in: dict[str, str] = {}  # By platform thread.
        self._threaded: set[str] = set()  # Conversations that hold a platform thread.

    def decode(self, messages: Sequence[Message], probabilities: Array) -> list[Row]:
        """`probabilities` [message, candidate] has a row for each message but system lines."""
        options = _likely_candidates(probabilities)
        rows = []
        for message in messages:
            if message.channel != self._channel:
                self._open(message.channel)
            fields = astuple(message)[:_MESSAGE_FIELDS]
            if message.kind == "system":
                rows.append(Row(*fields, None, message.id))  # type: ignore[call-arg, arg-type]
                continue
            self._ids.appendleft(message.id)
            self._conversations.appendleft(message.id)
            link = self._choose(next(options))
            if message.reply_to or message.thread:
                link = self._keep_native(message, link)
            self._conversations[0] = self._conversation_of[message.id] = link[1]
            rows.append(Row(*fields, *link))
        return rows

    def _choose(self, options: list[tuple[int, float]]) -> "_Link":
        """The model's link, from (distance, probability) pairs, the likeliest first."""
        conversations = self._conversations
        totals: dict[str, float] = {}
        for distance, probability in options:
            conversation = conversations[distance]
            totals[conversation] = totals.get(conversation, 0.0) + probability
        distance = options[0][0]
        conversation = conversations[distance]
        if self._by_conversation and totals[conversation] < 0.5:
            conversation = max(totals, key=totals.__getitem__)
            distance = next(d for d, _ in options if conversations[d] == conversation)
        parent = self._ids[distance] if distance else None
        return parent, conversation, round(min(totals[conversation], 1.0), 4), "model"

    def _keep_native(self, message: Message, link: "_Link") -> "_Link":
        """`link`, corrected so that a reply keeps its parent and a thread stays whole and apart."""
        thread = None if message.is_topic else message.thread
        latest = self._latest_in.get(thread) if thread else None
        parent, conversation, confidence, source = link
        if message.reply_to in self._conversation_of:
            parent, confidence, source = message.reply_to, 1.0, "native"
            conversation = self._conversation_of[parent]
        elif latest:
            parent, confidence = parent or latest, 1.0
        elif thread:
            parent = thread if thread in self._conversation_of else None
            conversation = self._conversation_of.get(thread, message.id)
            confidence, source = 1.0, "native"
        if thread:
            if latest:
                conversation = self._conversation_of[latest]
            elif conversation in self._threaded:
                conversation = message.id
            self._threaded.add(conversation)
            self._latest_in[thread] = message.id
        return parent, conversation, confidence, source


_Link = tuple[str | None, str, float, LinkSource]  # The last four fields of a Row.


def _likely_candidates(probabilities: Array) -> Iterator[list[tuple[int, float]]]:
    """For each message, its (distance, probability) pairs, the likeliest first."""
    cells = np.flatnonzero(probabilities > NEGLIGIBLE)
    row, distance = np.divmod(cells, probabilities.shape[1])
    likelihood = probabilities.take(cells)
    order = np.argsort(row - likelihood.astype(np.float64) / 2, kind="stable")
    pairs = list(zip(distance[order].tolist(), likelihood[order].tolist(), strict=True))
    stops = np.bincount(row, minlength=len(probabilities)).cumsum().tolist()
    return (pairs[start:stop] for start, stop in zip([0, *stops], stops, strict=False))
