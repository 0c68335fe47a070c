"""A stream of messages cut into blocks that can be scored apart from one another."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from unbraid.chat import Message
from unbraid.linking.linker import speech
from unbraid.linking.scoring import Reach

_LINE_BYTES = 30  # What a plain log spends on a message, besides its text.


class Block(NamedTuple):
    messages: list[Message]
    size: int
    """About the bytes that they would take as a plain log."""
    seen: list[Message]
    """Their speech, between margins of all the other speech that can change its scores."""
    own: slice
    """Where their speech lies in `seen`."""


def blocks(messages: Iterable[Message], reach: Reach, size: int) -> Iterator[Block]:
    stream = iter(messages)
    behind: list[Message] = []
    ahead: list[Message] = []
    while True:
        taken, taken_size = _take_bytes(stream, size)
        if not (body := ahead + taken):
            return
        so_far, ahead = behind + speech(body), _take_speech(stream, reach.ahead)
        yield Block(body, taken_size, so_far + speech(ahead), slice(len(behind), len(so_far)))
        behind = so_far[-reach.behind :]


def _take_bytes(stream: Iterator[Message], size: int) -> tuple[list[Message], int]:
    taken, total = [], 0
    for message in stream:
        taken.append(message)
        total += _LINE_BYTES + len(message.text)
        if total >= size:
            break
    return taken, total


def _take_speech(stream: Iterator[Message], count: int) -> list[Message]:
    """`count` messages of speech, and the system lines among them."""
    taken = []
    while count and (message := next(stream, None)) is not None:
        taken.append(message)
        count -= message.kind != "system"
    return taken
