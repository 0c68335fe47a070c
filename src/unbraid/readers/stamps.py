"""Dates and times as programs and locales spell them. None is given a zone that it lacks."""

import logging
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from itertools import groupby, pairwise

from unbraid.readers.options import DateOrder

logger = logging.getLogger(__name__)

_MONTH_OPENINGS = (
    *("jan jän ene gen янв", "feb fév fev фев", "mar mär mrz mrt мар", "apr avr abr апр"),
    *("may mai mag mei maj мая май", "jun juin giu июн", "jul juil lug июл", "aug aoû ago авг"),
    *("sep set сен", "oct okt out ott окт", "nov ноя", "dec dez déc dic дек"),
)
_MONTHS = {name: at for at, names in enumerate(_MONTH_OPENINGS, 1) for name in names.split()}
_FIELD_PLACES: dict[DateOrder, tuple[int, int, int]] = {  # Of the year, month and day.
    "dmy": (2, 1, 0),
    "mdy": (2, 0, 1),
    "ymd": (0, 1, 2),
}
_BEFORE_NOON = "am fm ص قظ 上午 凌晨 清晨 早上 午前 오전 vorm morgens öö πμ sa pg de dop дп"
_AFTER_NOON = "pm em م بظ 下午 傍晚 晚上 午後 오후 nachm abends ös μμ ch ptg du odp пп"
_HALVES = dict.fromkeys(_BEFORE_NOON.split(), 0) | dict.fromkeys(_AFTER_NOON.split(), 12)
_AROUND = {"nachts": 0, "中午": 12, "mittags": 12}  # Hours on either side of midnight or noon.
_TIME_OF_DAY = re.compile(
    r"(?P<before>\D*)(\d\d?)[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?(?P<after>[^\d+-]*)"
    r"(?P<offset>[+-]\d\d?:?(?:\d\d)?)?"
)
_IN_STAMP = re.compile(
    r"(?<![\d:])\d\d?:\d\d[\d:.]*[^\d+-]*(?:[+-]\d\d?:?(?:\d\d)?)?|(?<=\s)\d\d?\.\d\d(\.\d\d)?\D*$"
)
_ZONE_NAME = re.compile(r"\b(?!GMT)[A-Z]{1,3}T\b")  # Such as EST, which several zones share.
_WORD = re.compile(r"[^\W\d]+")
_UTC_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def from_epoch(count: float) -> datetime:
    """The instant of an epoch stamp in seconds, or thousandths, millionths or billionths."""
    if -1e11 < count < 1e11:
        return datetime.fromtimestamp(count, UTC)
    size = abs(count)
    micros = count * 1000 if size < 1e14 else count if size < 1e17 else count // 1000
    return _UTC_EPOCH + timedelta(microseconds=micros)


def month_of(name: str) -> int | None:
    return _MONTHS.get(name[:3].lower()) or _MONTHS.get(name[:4].lower())


def split_stamp(stamp: str) -> tuple[str, str]:
    """The date, and the time of day with its marks. Either may be empty."""
    if not (found := _IN_STAMP.search(stamp)):
        return stamp, ""
    before = stamp[: found.start()]
    mark = re.search(r"(?<![^\d\s])[^\W\da-zA-Z]{2}\s*$", before)  # As in 下午3:20.
    return before + stamp[found.end() :], (mark[0] if mark else "") + found[0]


@lru_cache(maxsize=4096)
def time_of_day(text: str) -> time:
    """Such as `21:05:30.5`, `9.05 p. m.`, `下午9:05` or `21:05 +01:00`."""
    if not (match := _TIME_OF_DAY.fullmatch(text)):
        raise ValueError(f"{text} is not a time of day")
    before, hours, minutes, seconds, fraction, after, offset = match.groups("")
    hour, mark = int(hours), "".join(_WORD.findall(before + _ZONE_NAME.sub("", after))).lower()
    zone = None
    if offset or mark.endswith(("z", "utc", "gmt")):
        mark = mark.removesuffix("z").removesuffix("utc").removesuffix("gmt")
        digits = offset[1:].replace(":", "")
        shift = (
            int(digits or 0) * 60 if len(digits) < 3 else 60 * int(digits[:-2]) + int(digits[-2:])
        )
        zone = timezone(timedelta(minutes=-shift if offset.startswith("-") else shift))
    if hour <= 12 and mark in _HALVES:
        hour = hour % 12 + _HALVES[mark]
    elif hour <= 12 and mark in _AROUND:
        hour = (_AROUND[mark] + (hour + 6) % 12 - 6) % 24
    return time(hour, int(minutes), int(seconds or 0), int(fraction[:6].ljust(6, "0")), zone)


@lru_cache(maxsize=4096)
def day_of(text: str, order: DateOrder) -> date | None:
    """The date, or None if it cannot be. A month's name or a leading year overrules `order`."""
    fields = re.findall(r"\d{1,8}", text)
    months = list(filter(None, map(month_of, _WORD.findall(text))))
    if len(fields) == 2 and months:
        fields.insert(1, str(months[-1]))
        order = "dmy"
    if len(fields) != 3:
        return None
    places = _FIELD_PLACES["ymd" if len(fields[0]) == 4 else order]
    year, month, day = (int(fields[place]) for place in places)
    if len(fields[places[0]]) == 2:
        year += 2000 if year < 70 else 1900
    try:
        return date(year, month, day) if year >= 1000 else None
    except ValueError:
        return None


def moment(day: str, clock: str, order: DateOrder) -> datetime:
    if not (found := day_of(day, order)):
        raise ValueError(f"{day} is not a date in the order {order}")
    return datetime.combine(found, time_of_day(clock) if clock else time())


def decide_order(days: Iterable[str], place: str) -> DateOrder:
    """The order in which most of a file's dates exist, then in which they move on most evenly."""
    texts = [text for text, _ in groupby(days)]
    # Only the month-first locales write 3/4/24 for the fourth of March.
    is_american = any(re.match(r"\d/|\d+/\d/", text) for text in texts[:100])
    orders: list[DateOrder] = ["mdy", "dmy", "ymd"] if is_american else ["dmy", "mdy", "ymd"]
    dates = {order: [day_of(text, order) for text in texts] for order in orders}
    fewest = min(found.count(None) for found in dates.values())
    orders = [order for order in orders if dates[order].count(None) == fewest]
    if len(orders) > 1 and not any("-" in text for text in texts[:1]):
        orders = [order for order in orders if order != "ymd"]
    steps = {
        order: [(later - day).days for day, later in pairwise(filter(None, dates[order]))]
        for order in orders
    }
    best = min(orders, key=lambda order: sum(max(step, -10 * step) for step in steps[order]))
    if rivals := [order for order in orders if order != "ymd" and steps[order] != steps[best]]:
        logger.warning(
            "%s: the dates do not show the order of day and month, which changes the gaps between "
            "messages; they were read as %s, and --date-order %s reads them the other way",
            *(place, best, rivals[0]),
        )
    return best
