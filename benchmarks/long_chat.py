"""A chat of any length, made of real messages."""

import gzip
import random
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import msgspec

SOURCE = Path("data/irc-yocto.jsonl.gz")
SPAN = 420_000_000  # Seconds, more than it lasts.


def records(total: int, channels: int = 1) -> Iterator[dict]:
    """#yocto over and over, dealt out to `channels`. One in 100 replies to any earlier message."""
    chance, numbers = random.Random(0), iter(range(total))
    for lap in count():
        with gzip.open(SOURCE) as lines:
            for line in lines:
                if (number := next(numbers, None)) is None:
                    return
                record = msgspec.json.decode(line)
                record |= {"channel": f"#{number % channels}", "id": _id(number)}
                record["ts"] += lap * SPAN
                if number and chance.random() < 0.01:
                    record["reply_to"] = _id(chance.randrange(number))
                yield record


def _id(number: int) -> str:
    return str(10**18 + number)  # As long as Discord's.
