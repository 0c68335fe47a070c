"""A table's records to messages, whether they come from a file or from memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

import msgspec

from unbraid.chat import ROW_FIELDS, Message, Row
from unbraid.errors import UnbraidError
from unbraid.readers.options import Options
from unbraid.readers.stamps import from_epoch, split_stamp
from unbraid.readers.tabular.columns import USUAL_NAMES, field_of, match_columns
from unbraid.readers.tabular.values import TimeColumn, as_id, as_kind, as_link, as_text, is_missing

Record = Mapping[Any, Any]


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
        self._is_spreadsheet = is_spreadsheet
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
            "message" if kind is None else as_kind(kind),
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

    def is_filler(self, record: Record, message: Message) -> bool:
        """Whether a record is no message at all, like a row of totals or a heartbeat."""
        if message.text or message.author or message.time:
            return False
        return self._is_spreadsheet or self.mapping.get("text") not in record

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
    if not fields.keys() >= {"id", "conversation_id"}:
        raise UnbraidError(f"{place}: has no id or no conversation_id; remove it, or split again")
    try:
        return msgspec.convert(fields, Row, strict=False)
    except ValueError as error:
        raise UnbraidError(
            f"{place}: is not a row as split wrote it ({error}); split the chat again, "
            "or keep its columns as text"
        ) from error
