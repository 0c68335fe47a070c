"""One message in, its row out, over any number of channels."""

import os
import threading
from collections import OrderedDict
from collections.abc import Mapping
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
_PIECE = 128  # The runtime keeps whatever memory its largest input took.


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

    def add(self, message: Message | Mapping[str, Any] | str | bytes) -> Row:
        """The row of a message, dict or line of JSON, saved by the time that it is returned.

        An id that its channel has had before returns its first row. A missing one is made up.
        """
        message = to_message(message)
        with self._lock:
            message.id = message.id or f"input:{self._state.arrivals()}"
            return self._state.row(message.channel, message.id) or self._place(message)

    def _place(self, message: Message) -> Row:
        # Taken out meanwhile, so that after any failure the channel is rebuilt from the state.
        name = message.channel
        channel = self._warm.pop(name, None) or _Channel(self._model, self._state, name)
        row = channel.link(message)
        self._state.save(row)
        self._warm[name] = channel
        if len(self._warm) > self._warm_channels:
            self._warm.popitem(last=False)
        return row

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
        for piece in batches(earlier, _PIECE):
            self._scores.feed(piece)
        self._links = Decoder(reach.window, new_past=lambda: SavedPast(state, name))
        self._links.resume(earlier)

    def link(self, message: Message) -> Row:
        return self._links.decode([message], self._scores.feed(speech([message])))[0]
