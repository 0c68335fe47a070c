"""Stamps as files spell them, to times. A stamp with no zone never gets one."""

from datetime import UTC, datetime, timedelta

_UTC_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def from_epoch(count: float) -> datetime:
    """The instant of an epoch stamp in seconds, or thousandths, millionths or billionths."""
    if -1e11 < count < 1e11:
        return datetime.fromtimestamp(count, UTC)
    size = abs(count)
    micros = count * 1000 if size < 1e14 else count if size < 1e17 else count // 1000
    return _UTC_EPOCH + timedelta(microseconds=micros)
