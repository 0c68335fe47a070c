"""JSON Lines in, one row out for each."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from unbraid.errors import UnbraidError
from unbraid.live.state import StateError
from unbraid.live.threader import Threader
from unbraid.outputs import write_jsonl
from unbraid.readers import limits

logger = logging.getLogger(__name__)


def thread_lines(threader: Threader, source: BinaryIO, target: BinaryIO) -> None:
    """Each row is saved, written and flushed before the next line is read."""
    for number, line in _lines(source):
        try:
            row = threader.add(line)
        except StateError:
            raise
        except UnbraidError as error:
            _report(number, error)
        else:
            write_jsonl([row], target)
            target.flush()


def _report(number: int, error: UnbraidError) -> None:
    """The cause without a reader's remedy, which may name options that a stream lacks."""
    cause = str(error).partition(": ")[2].rsplit("; ", 1)[0]
    logger.warning(
        "standard input, line %d: %s; skipped, so mend it and send it again", number, cause
    )


def _lines(source: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Those that are neither blank nor too long, numbered from 1."""
    pieces = iter(partial(source.readline, limits.RECORD_CHARACTERS), b"")
    for number, line in enumerate(pieces, 1):
        if len(line) == limits.RECORD_CHARACTERS:
            _report(number, limits.too_long("the message"))
            while line and not line.endswith(b"\n"):
                line = next(pieces, b"")
        elif line.strip():
            yield number, line
