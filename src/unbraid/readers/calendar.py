"""The stamps of a log to times, given that most of them leave out the day or the year."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache

from unbraid.readers.options import DateOrder
from unbraid.readers.stamps import moment, month_of

_HOUR = 3600
_DAY = 24 * _HOUR
_MARKER_DATE = re.compile(
    r"(?:(?P<before>\d\d?)\.? )?(?P<month>[^\W\d]+)\.? +(?:(?P<after>\d\d?),? )?"
    r"(?:\d\d:\d\d:\d\d )?(?P<year>\d{4})\b"
)


class Calendar:
    """Follows one log. `time` and `clock` are those of the latest stamp; one at most is set."""

    def __init__(
        self, day: datetime | None = None, order: Callable[[], DateOrder] = lambda: "ymd"
    ) -> None:
        """`order` is asked once, and only if a stamp has a date such as 03/04/05."""
        self._order = cache(order)
        self.time: datetime | None = None
        self.clock: float | None = None
        self._turn_to(day)

    def _turn_to(self, day: datetime | None) -> None:
        self._day = day
        self._elapsed = 0  # Seconds from the start of `_day` to where the dial last wrapped.
        self._dial = 0
        self._period: int | None = None  # Of the dial, once it has shown itself.

    def read_marker(self, line: str) -> None:
        """Take the day from a line such as `--- Day changed Sun Mar 17 2024`."""
        if (date := _MARKER_DATE.search(line[:200])) and (month := month_of(date["month"])):
            with suppress(ValueError):
                day = int(date["after"] or date["before"] or 0)
                self._turn_to(datetime(int(date["year"]), month, day))

    def read_stamp(self, date: str | None, dial: str, half: str | None) -> None:
        """An impossible stamp leaves the time as it was."""
        try:
            if date and date[4:5] == date[7:8] == "-" and dial[2] == ":" and not half:
                self.time, self.clock = datetime.fromisoformat(f"{date} {dial}"), None
                return
            parts = dial.split(":")
            hour = int(parts[0])
            if half:
                hour = hour % 12 + (12 if half in "pP" else 0)
            now = hour * _HOUR + int(parts[1]) * 60 + (int(parts[2][:2]) if len(parts) > 2 else 0)
            if half or hour > 12:
                self._period = _DAY
            if not (date and self._read_date(date)) and now < self._dial:
                self._wrap(self._dial - now)
            self._dial = now
            if self._day:
                self.time, self.clock = self._day + timedelta(0, self._elapsed + now), None
            else:
                self.time, self.clock = None, float(self._elapsed + now)
        except (ValueError, OverflowError):
            return

    def _wrap(self, back: int) -> None:
        """Small steps back are disorder. A step like 12:59 to 01:00 shows a twelve-hour dial."""
        if self._period is None and back > 9 * _HOUR:
            self._period = _DAY // 2
        period = self._period or _DAY
        if back > period // 4:
            self._elapsed += period

    def _read_date(self, date: str) -> bool:
        """Move to a date in figures, or to one with no year: `Dec 31` or `31 Dec`."""
        if " " not in date:
            self._day, self._elapsed = moment(date, "", self._order()), 0
            return True
        day, name = sorted(date.split())
        if not (month := month_of(name)):
            return False
        if self._day:
            year = self._day.year + (month < self._day.month - 6)
            self._day, self._elapsed = datetime(year, month, int(day)), 0
        else:
            elapsed = (datetime(2001, month, 1) - datetime(2001, 1, 1)).days + int(day) - 1
            years = round((self._elapsed / _DAY - elapsed) / 365) if self._dial else 0
            self._elapsed = (elapsed + 365 * years) * _DAY
        return True
