"""A message as it was read, and as it stands once it is linked."""

import math
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal

import msgspec

Kind = Literal["message", "bot", "system"]
LinkSource = Literal["native", "model"]

MESSAGE_FIELDS = ("channel", "id", "author", "time", "text", "kind", "reply_to", "thread")
ROW_FIELDS = (*MESSAGE_FIELDS, "parent_id", "conversation_id", "confidence", "link_source")

_EPOCH, _UTC_EPOCH = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC)


class Message(msgspec.Struct, gc=False):
    """One message. The first eight fields are written out; the others only inform the model."""

    FIELDS: ClassVar[tuple[str, ...]] = MESSAGE_FIELDS

    channel: str = ""
    id: str = ""
    author: str | None = None
    time: datetime | None = None
    text: str = ""
    kind: Kind = "message"
    reply_to: str | None = None
    """The id that the platform says was answered."""
    thread: str | None = None
    """The id of the platform thread's root (the root names itself), or a topic's label."""

    author_id: str | None = None
    """Who wrote it, where the name does not tell: a platform id, or the nick before a rename."""
    mentions: tuple[str, ...] = ()
    """The `author_id`s that the platform says were mentioned, in the order of the text."""
    clock: float | None = None
    """Seconds on a clock that runs on past midnight, for a stamp that has no date."""
    is_topic: bool = False
    """Whether `thread` labels a topic, which holds many conversations, and names no message."""

    @property
    def person(self) -> str | None:
        """The author's identity within the channel, or None if nobody is named."""
        return self.author_id or (self.author.casefold() if self.author else None)

    @property
    def seconds(self) -> float:
        """Its stamp as a number, for order and gaps, or NaN. A time with no zone counts as UTC."""
        if self.time is None:
            return math.nan if self.clock is None else self.clock
        return (self.time - (_UTC_EPOCH if self.time.tzinfo else _EPOCH)).total_seconds()

    def keys(self) -> tuple[str, ...]:
        return self.FIELDS

    def __getitem__(self, field: str) -> Any:
        if field not in self.FIELDS:
            raise KeyError(field)
        return getattr(self, field)

    def to_dict(self) -> dict[str, Any]:
        """The fields that are written out, as JSON values."""
        record: dict[str, Any] = msgspec.to_builtins({name: self[name] for name in self.FIELDS})
        return record


class Row(Message, gc=False):
    """A message and its place in a conversation."""

    FIELDS: ClassVar[tuple[str, ...]] = ROW_FIELDS

    parent_id: str | None = None
    conversation_id: str = ""
    confidence: float = 1.0
    link_source: LinkSource = "model"
