"""Dicts to messages."""

from datetime import datetime
from typing import Any
import msgspec
from unbraid.chat import Message
from unbraid.readers.times import from_epoch


def to_message(record: Any, number: int = 0, channel: str = "") -> Message:
    if isinstance(record, Message):
        return record
    if isinstance(record, str | bytes):
        record = msgspec.json.decode(record)
    get = record.get
    time = get("ts", get("time"))
    if isinstance(time, str):
        time = datetime.fromisoformat(time)
    elif isinstance(time, int | float):
        time = from_epoch(time)
    reply_to, thread = get("reply_to"), get("thread")
    return Message(
        get("channel", channel),
        str(get("id", number)),
        get("author") or None,
        time,
        get("text") or "",
        get("kind", "message"),
        None if reply_to is None else str(reply_to),
        None if thread is None else str(thread),
    )
