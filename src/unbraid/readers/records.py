"""A table's records to messages, whether they come from a file or from memory."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from datetime import datetime
from itertools import count, tee
from typing import Any

import msgspec

from unbraid.chat import ROW_FIELDS, Kind, Message, Row
from unbraid.errors import UnbraidError
from unbraid.readers import limits
from unbraid.readers.cell_values import TimeColumn, as_id, as_link, as_text, is_missing
from unbraid.readers.columns import USUAL_NAMES, field_of, match_columns
from unbraid.readers.json_stream import loads
from unbraid.readers.options import Options
from unbraid.readers.ordering import in_order, report_skipped
from unbraid.readers.stamps import split_stamp
from unbraid.readers.times import from_epoch

logger = logging.getLogger(__name__)

Record = Mapping[Any, Any]

_KINDS: dict[str, Kind] = {"bot": "bot", "system": "system", "service": "system"}


class Table:
    """Turns the records of one table into messages. Records need not share their keys."""

    def __init__(
        self,
        name: str,
        options: Options,
        channel: str = "",
        records: Callable[[], Iterable[Record]] = tuple,
        is_spreadsheet: bool = False,
    ) -> None:
        """`records` goes through the table once more, should its dates be ambiguous."""
        self.name, self.channel, self.mapping = name, channel, dict[str, Any]()
        self.overrides, self._records = options.columns, records
        self._keys_by_shape: dict[tuple[Any, ...], tuple[Any, ...]] = {}
        self.times = TimeColumn(self._stamps, options.date_order, name, is_spreadsheet)

    def message(self, record: Record, default_id: object) -> Message:
        """Raises ValueError for a cell that cannot be. Common types take the short way."""
        keys = self._keys_by_shape.get(tuple(record)) or self._keys(record)
        text, author, person, stamp, day, id, reply_to, thread, channel, kind = map(
            record.get, keys
        )
        if type(author) is not str:
            if isinstance(author, Mapping):
                person = person or author.get("id") or author.get("_id")
            author = as_text(author, "author")
        person = None if person is None else as_link(person)
        time: datetime | float | None
        if (type(stamp) is int or type(stamp) is float) and 1e8 < stamp < 1e10:
            time = from_epoch(stamp)
        else:
            time = self.times.read(stamp if day is None else _joined(day, stamp))
        message = Message(
            (channel if type(channel) is str else as_text(channel, "channel")) or self.channel,
            as_id(id) or str(default_id),
            author.strip() or person,
            None,
            text if type(text) is str else as_text(text),
            "message" if kind is None else _KINDS.get(as_text(kind).strip().lower(), "message"),
            None if reply_to is None else as_link(reply_to),
            None if thread is None else as_link(thread),
            person,
        )
        if isinstance(time, float):
            message.clock = time
        else:
            message.time = time
        if message.thread and message.channel.endswith(f"/{message.thread}"):
            message.is_topic = True  # As `unbraid read` writes one.
        return message

    def check_columns(self) -> None:
        """Once all records are seen: refuse a table that lacks a column that it must have."""
        needed = {"text": "for the text"}
        needed |= {
            field_of(field): f"named {name}" for field, name in self.overrides.items() if name
        }
        for field, wanted in needed.items():
            if self._keys_by_shape and field not in self.mapping:
                columns = ", ".join(map(str, list(next(iter(self._keys_by_shape)))[:20]))
                raise UnbraidError(
                    f"{self.name}: no column {wanted} among {columns[:200]}; "
                    f"name one with --map {field}=COLUMN"
                )

    def describe_columns(self) -> str:
        return ", ".join(f"{field}={column}" for field, column in self.mapping.items())

    def _keys(self, record: Record) -> tuple[Any, ...]:
        mapping = match_columns(record, self.overrides)
        self.mapping = self.mapping | mapping
        keys = tuple(map(mapping.get, USUAL_NAMES))
        if len(self._keys_by_shape) < 10_000:
            self._keys_by_shape[tuple(record)] = keys
        return keys

    def _stamps(self) -> Iterator[Any]:
        time, date = self.mapping.get("time"), self.mapping.get("date")
        for record in self._records():
            if isinstance(record, Mapping):
                yield _joined(record.get(date), record.get(time))


def _joined(day: Any, stamp: Any) -> Any:
    """One stamp from a date and a time that may be separate columns."""
    if is_missing(stamp) or stamp == "":
        return day
    day_in_stamp, clock = split_stamp(str(stamp).strip())
    if is_missing(day) or not clock or any(map(str.isdigit, day_in_stamp)):
        return stamp
    return f"{split_stamp(str(day))[0].rstrip('T ')} {clock}"


def is_row(record: object) -> bool:
    """Whether `split` wrote this record."""
    if isinstance(record, Mapping):
        return all(field in record for field in ROW_FIELDS)
    return isinstance(record, Row)


def to_row(record: Row | Record, place: str) -> Row:
    if isinstance(record, Row):
        return record
    if not is_row(record):
        raise UnbraidError(f"{place}: lacks fields that the first row has; split the chat again")
    fields = {name: record[name] for name in ROW_FIELDS if not is_missing(record[name])}
    try:
        return msgspec.convert(fields, Row, strict=False)
    except ValueError as error:
        raise UnbraidError(
            f"{place}: is not a row as split wrote it ({error}); split the chat again, "
            "or keep its columns as text"
        ) from error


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
        _KINDS.get(given.kind, "message"),
        None if given.reply_to is None else as_link(given.reply_to),
        None if given.thread is None else as_id(given.thread) or None,
        given.author_id,
        tuple(given.mentions),
        time if isinstance(time, float) else given.clock,
        given.typed_text,
        given.is_topic,
    )
