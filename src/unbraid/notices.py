"""Notices from work done in another process, on their way to whoever asked for it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collected_notices() -> Iterator[list[str]]:
    """What this thread logs meanwhile. For workers only, as it sets the logger's level."""
    logger, collector = logging.getLogger("unbraid"), _Collector()
    logger.setLevel(logging.INFO)
    logger.addHandler(collector)
    try:
        yield collector.notices
    finally:
        logger.removeHandler(collector)


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.notices: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.notices.append(record.getMessage())
