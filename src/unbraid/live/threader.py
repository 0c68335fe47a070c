"""One message in, its row out, over any number of channels."""

import os
import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any, Self

from unbraid.chat import Conversation, Message, Row
from unbraid.linking import Model
from unbraid.linking.decoding import Decoder
from unbraid.linking.linker import speech
from unbraid.linking.scoring import ScoreStream
from unbraid.live.state import SavedPast, State
from unbraid.loading import DEFAULT_MODEL, ModelChoice, load_model
from unbraid.outputs.batches import batches
from unbraid.readers import to_message

WARM_CHANNELS = 512
PIECE = 128  # Messages linked at once. The runtime keeps the memory that its largest input took.

Arrival = Message | Mapping[str, Any] | str | bytes
_key = attrgetter("channel", "id")


class Threader:
    """Places each message as it arrives, as `split` would without look-ahead.

    A row never changes once it is given. With a `state` file, that holds across restarts.
    Only the `warm_channels` that spoke last take memory. Threads may share a threader.
    """

    def __init__(
        self,
        model: ModelChoice = DEFAULT_MODEL,
        state: str | os.PathLike[str] | None = None,
        *,
        warm_channels: int = WARM_CHANNELS,
    ) -> None:
        self._model, self._warm_channels = load_model(model), warm_channels
        self._state = State(state)
        self._warm: OrderedDict[str, _Channel] = OrderedDict()  # The latest to speak last.
        self._lock = threading.Lock()

    def add(self, message: Arrival) -> Row:
        """The row of a message, dict or line of JSON, saved by the time that it is returned.

        An id that its channel has had before returns its first row. A missing one is made up.
        """
        return self.add_all([message])[0]

    def add_all(self, messages: Iterable[Arrival]) -> list[Row]:
        """The rows that `add` would give, many times faster. A malformed message stops them all."""
        rows = []
        for piece in batches(list(map(to_message, messages)), PIECE):
            with self._lock:
                rows += self._answer(piece)
        return rows

    def _answer(self, messages: list[Message]) -> list[Row]:
        rows, arrivals = {}, self._state.arrivals()
        new: dict[tuple[str, str], Message] = {}
        for message in messages:
            message.id = message.id or f"input:{arrivals + len(new)}"
            if saved := self._state.row(message.channel, message.id):
                rows[_key(message)] = saved
            else:
                new.setdefault(_key(message), message)
        rows |= {_key(row): row for row in self._place(new.values())}
        return [rows[_key(message)] for message in messages]

    def _place(self, messages: Iterable[Message]) -> list[Row]:
        by_channel = defaultdict(list)
        for message in messages:
            by_channel[message.channel].append(message)
        channels = {name: self._take_out(name) for name in by_channel}
        rows = [row for name, channel in channels.items() for row in channel.link(by_channel[name])]
        self._state.save(rows)
        self._warm |= channels
        while len(self._warm) > self._warm_channels:
            self._warm.popitem(last=False)
        return rows

    def _take_out(self, name: str) -> "_Channel":
        """A channel, cold until it is put back: after any failure it is rebuilt from the state."""
        channel = self._warm.pop(name, None)
        return channel or _Channel(self._model, self._state, name)

    def conversation(self, id: str, channel: str = "") -> Conversation:
        """The conversation so far of the message with this id. Raises KeyError if there is none."""
        with self._lock:
            row = self._state.row(channel, id)
            if row is None:
                raise KeyError(f"channel {channel!r} has no message {id!r}")
            rows = self._state.conversation(channel, row.conversation_id)
        return Conversation(channel, row.conversation_id, rows)

    def forget(self, channel: str) -> None:
        """Delete everything that is kept of a channel."""
        with self._lock:
            self._warm.pop(channel, None)
            self._state.forget(channel)

    def has_channel(self, channel: str) -> bool:
        with self._lock:
            return self._state.has_channel(channel)

    def count_channels(self) -> int:
        with self._lock:
            return self._state.count_channels()

    def close(self) -> None:
        """Let go of the state's file."""
        with self._lock:
            self._state.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class _Channel:
    """What the network and the decoder remember of a channel, rebuilt from its latest rows."""

    def __init__(self, model: Model, state: State, name: str) -> None:
        reach = model.scorer.reach
        earlier = state.latest_speech(name, reach.behind)
        self._scores = ScoreStream(model, look_ahead=False)
        for piece in batches(earlier, PIECE):
            self._scores.feed(piece)
        self._past = past = SavedPast(state, name)
        self._links = Decoder(reach.window, new_past=lambda: past)
        self._links.resume(earlier)

    def link(self, messages: list[Message]) -> list[Row]:
        """The rows of the next messages. The state must have all that were linked before."""
        self._past.catch_up()
        return self._links.decode(messages, self._scores.feed(speech(messages)))
