"""Whatever a table's cell holds to text, an id or a time."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import chain
from numbers import Integral, Real
from typing import Any

from unbraid.chat import Kind
from unbraid.readers.calendar import Calendar
from unbraid.readers.options import DateOrder
from unbraid.readers.stamps import (
    day_of,
    decide_order,
    from_epoch,
    moment,
    split_stamp,
    time_of_day,
)
from unbraid.readers.tabular.columns import match_columns

_KINDS: dict[str, Kind] = {"bot": "bot", "system": "system", "service": "system"}
_NOTHING = frozenset(("", "-", "-1", "nan", "nat", "null", "none", "na", "n/a", "<na>", "\\n"))
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+(1[5-9]|[2-9]\d)")
_NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE]\+?\d+)?")
_COMPACT = re.compile(r"20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{6})?")
_LONGEST_STAMP = 100
_SPREADSHEET_DAYS = range(25569, 73051)  # 1970 to 2099
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


def is_missing(value: Any) -> bool:
    """None, NaN, or one of pandas's own blanks."""
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def as_text(value: Any, field: str = "text") -> str:
    """Of a nested object, the part that is named like `field`."""
    if isinstance(value, str):
        return str(value)
    if is_missing(value):
        return ""
    if isinstance(value, Mapping):
        inner = match_columns(value, {})
        key = inner.get(field, inner.get("author", inner.get("id")))
        return as_text(value.get(key), field)
    if isinstance(value, list | tuple):
        return "".join(as_text(part, field) for part in value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).removesuffix(".0")


def as_id(value: Any) -> str:
    """An id as text. A column with blanks often turns 12 into 12.0."""
    if type(value) is int:
        return str(value)
    text = as_text(value, "id").strip()
    if (isinstance(value, float) and abs(value) >= 2**53) or _ROUNDED.fullmatch(text):
        raise ValueError(
            f"the id {text} has lost digits as a floating-point number; "
            "load or save that column as text"
        )
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def as_link(value: Any) -> str | None:
    """The id of another message, unless the cell is one of the usual ways to say "none"."""
    text = as_id(value)
    return None if value is False or text.lower() in _NOTHING else text


def as_kind(value: Any) -> Kind:
    return _KINDS.get(as_text(value).strip().lower(), "message")


class TimeColumn:
    """One column's stamps. `column` gives them all, should the order of day and month matter."""

    def __init__(
        self,
        column: Callable[[], Iterable[Any]],
        order: DateOrder | None,
        place: str,
        counts_days: bool = False,
    ) -> None:
        self._column, self._order, self._place = column, order, place
        self._counts_days, self._spells_dates = counts_days, True
        self._calendar = Calendar()

    def read(self, value: Any) -> datetime | float | None:
        """A time, or for a stamp with no date the seconds on a clock."""
        try:
            return self._read_text(value) if isinstance(value, str) else self._read(value)
        except (ValueError, OverflowError) as error:
            raise ValueError(
                f"cannot read {str(value)[:60]!r} as a time; mend it, settle its form with "
                "--date-order, or name another column with --map time=COLUMN"
            ) from error

    def _read(self, value: Any) -> datetime | float | None:
        if is_missing(value):
            return None
        if isinstance(value, datetime):  # Perhaps pandas's, which msgspec cannot write.
            return datetime.combine(value.date(), value.timetz())
        if isinstance(value, date | time):
            return self._read_text(value.isoformat())
        if isinstance(value, Real):
            return self._read_number(int(value) if isinstance(value, Integral) else float(value))
        return self._read_text(str(value))

    def _read_number(self, number: float) -> datetime:
        """A column's numbers are epochs, from the first that is no day count or `20240316`."""
        self._spells_dates = self._spells_dates and bool(_COMPACT.fullmatch(str(number)))
        if self._spells_dates:
            return datetime.strptime(str(number).ljust(14, "0"), "%Y%m%d%H%M%S")
        self._counts_days = self._counts_days and int(number) in _SPREADSHEET_DAYS
        if self._counts_days:
            return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))
        return from_epoch(number)

    def _read_text(self, text: str) -> datetime | float | None:
        text = text.strip()[:_LONGEST_STAMP]
        if text[4:5] == "-":
            with suppress(ValueError):
                return datetime.fromisoformat(text)
        if _NUMBER.fullmatch(text):
            return self._read_number(int(text) if text.isdigit() else float(text.replace(",", ".")))
        if text.lower() in _NOTHING:
            return None
        day, clock = split_stamp(text)
        if clock and not any(map(str.isdigit, day)):
            self._calendar.read_stamp(None, time_of_day(clock).isoformat(), None)
            return self._calendar.clock
        if not self._order and day_of(day, "dmy") == day_of(day, "mdy") == day_of(day, "ymd"):
            return moment(day, clock, "dmy") if day_of(day, "dmy") else datetime.fromisoformat(text)
        if not self._order:
            stamps = chain([text], self._column())
            days = (split_stamp(each.strip())[0] for each in stamps if isinstance(each, str))
            self._order = decide_order(days, self._place)
        return moment(day, clock, self._order)
