"""JSON Lines in, one row out for each."""

import logging
from collections.abc import Iterator
from itertools import count
from typing import BinaryIO

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.live.threader import PIECE, Threader
from unbraid.outputs import write_jsonl
from unbraid.outputs.batches import batches
from unbraid.readers import limits, to_message

logger = logging.getLogger(__name__)

_READ_BYTES = 2**16


def thread_lines(threader: Threader, source: BinaryIO, target: BinaryIO) -> None:
    """Every line that has come is answered, and its row flushed, before more are waited for."""
    numbers = count(1)
    for lines in _arrivals(source):
        messages = [each for line in lines if (each := _message(line, next(numbers)))]
        write_jsonl(threader.add_all(messages), target)
        target.flush()


def _message(line: bytes, number: int) -> Message | None:
    """None for a blank line, and for a malformed one, which is reported."""
    try:
        if len(line) >= limits.RECORD_CHARACTERS:
            raise limits.too_long("the message")
        return to_message(line) if line.strip() else None
    except UnbraidError as error:
        # Without a reader's remedy, which may name options that a stream lacks.
        cause = str(error).partition(": ")[2].rsplit("; ", 1)[0]
        logger.warning(
            "standard input, line %d: %s; skipped, so mend it and send it again", number, cause
        )
        return None


def _arrivals(source: BinaryIO) -> Iterator[list[bytes]]:
    """Lines, as many at a time as are waiting. Of one that is too long, the end is dropped."""
    opening = bytearray()
    while waiting := source.read1(_READ_BYTES):  # type: ignore[attr-defined]
        more, *others = waiting.split(b"\n")
        if len(opening) < limits.RECORD_CHARACTERS:
            opening += more
        if others:
            yield from batches([bytes(opening), *others[:-1]], PIECE)
            opening = bytearray(others[-1])
    yield [bytes(opening)]
