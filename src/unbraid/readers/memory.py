"""Dicts, messages and dataframes that are already in memory."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from copy import copy
from datetime import datetime
from itertools import count, tee
from typing import Any

import msgspec

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.readers import limits
from unbraid.readers.json_text import loads
from unbraid.readers.options import Options
from unbraid.readers.ordering import in_order, report_skipped
from unbraid.readers.tabular.records import Record, Table, is_row, to_row
from unbraid.readers.tabular.values import as_id, as_kind, as_link, as_text

logger = logging.getLogger(__name__)

_FRAME_LIBRARIES = ("pandas", "polars", "pyarrow")


def is_frame(source: object) -> bool:
    return any(kind.__module__.startswith(_FRAME_LIBRARIES) for kind in type(source).__mro__)


def from_frame(frame: Any, options: Options) -> Iterator[Message]:
    import narwhals

    try:
        table = narwhals.from_native(frame).lazy().collect()
    except (TypeError, ValueError) as error:
        raise UnbraidError(
            f"cannot read this {type(frame).__name__}; give a DataFrame or Table "
            "whose columns have different names"
        ) from error
    return from_memory(table.iter_rows(named=True), options)


def to_message(record: Message | Record | str | bytes, default_id: str = "") -> Message:
    """One dict, line of JSON or message, by the rules of a table."""
    table = Table("the message", Options())
    if isinstance(record, bytes):
        record = record.decode("utf-8-sig", errors="replace")
    if isinstance(record, str):
        record = loads(record, dict[str, Any], table.name)
    message = _from_object(table, record, default_id, table.name)
    table.check_columns()
    return message


def from_memory(records: Iterator[Any], options: Options) -> Iterator[Message]:
    """The messages of dicts, `Message`s or a frame's rows. The caller's objects are not changed."""
    (records,) = tee(records, 1)  # A tee can be copied, to look ahead.
    if is_row(next(copy(records), None)):
        yield from map(to_row, records, map("row {}".format, count(1)))
        return
    table = Table("the messages", options, records=lambda: copy(records))

    def messages() -> Iterator[Message]:
        for number, record in enumerate(records):
            yield _from_object(table, record, str(number), f"message {number + 1}")
        table.check_columns()
        if table.mapping:
            logger.info("columns read as %s", table.describe_columns())

    skipped: Counter[str] = Counter()
    yield from in_order(messages(), skipped)
    report_skipped(skipped, table.name)


def _from_object(table: Table, record: Any, default_id: str, place: str) -> Message:
    """Objects in memory are not checked as a file's are: their text may not even be Unicode."""
    try:
        if isinstance(record, Message):
            message = _completed(table, record, default_id)
        elif isinstance(record, Mapping):
            message = table.message(record, default_id)
        else:
            raise ValueError(f"is a {type(record).__name__}; give a dict or a Message")
    except ValueError as error:
        raise UnbraidError(f"{place}: {error}") from error
    try:
        msgspec.json.encode(message)
    except UnicodeEncodeError:
        for field, value in msgspec.structs.asdict(message).items():
            if isinstance(value, str):
                whole = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
                setattr(message, field, whole)
    limits.check_text(message.text, place)
    return message


def _completed(table: Table, given: Message, default_id: str) -> Message:
    """A copy of a message that a user may have built with no id, or with values of other types."""
    time = given.time if type(given.time) is datetime else table.times.read(given.time)
    return Message(
        as_text(given.channel),
        as_id(given.id) or default_id,
        as_text(given.author) or None,
        time if isinstance(time, datetime) else None,
        as_text(given.text),
        as_kind(given.kind),
        None if given.reply_to is None else as_link(given.reply_to),
        None if given.thread is None else as_id(given.thread) or None,
        as_id(given.author_id) or None,
        tuple(given.mentions),
        time if isinstance(time, float) else given.clock,
        given.is_topic,
    )
