"""Chats of any length, made of real messages."""

import gzip
import random
from collections.abc import Iterator
from itertools import count, islice
from typing import Literal

import msgspec

Shape = Literal["irc", "discord", "tiny-channels"]

TINY = 10  # Messages in a tiny channel.
SPAN = 150_000_000  # Seconds, more than either corpus lasts.


def records(total: int, shape: Shape = "irc") -> Iterator[dict]:
    """#zig, a Discord server, or #zig cut into tiny channels, over and over.

    Every tenth message replies to an earlier one of its channel: mostly near, at times very far.
    """
    corpus = "discord-meshcore" if shape == "discord" else "irc-zig"
    chance, channel, opening = random.Random(0), None, 0
    for number, record in enumerate(islice(_laps(f"data/{corpus}.jsonl.gz"), total)):
        if shape == "tiny-channels":
            record["channel"] = f"#{number // TINY}"
        if record["channel"] != channel:
            channel, opening = record["channel"], number
        parent = max(opening, number - int(chance.paretovariate(0.5)))
        is_reply = number % 10 == 9 and parent < number
        yield record | {"id": _id(number), "reply_to": _id(parent) if is_reply else None}


def _laps(path: str) -> Iterator[dict]:
    for lap in count():
        with gzip.open(path) as lines:
            for record in map(msgspec.json.decode, lines):
                yield record | {"ts": record["ts"] + lap * SPAN}


def _id(number: int) -> str:
    return str(10**18 + number)  # As long as Discord's.
