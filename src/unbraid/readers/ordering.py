"""Messages in any order to one channel after another, each in time order, in bounded memory."""

import heapq
import logging
import math
import re
import tempfile
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from typing import IO

import msgspec

from unbraid.chat import Message

logger = logging.getLogger(__name__)

HELD_BYTES = 2**26
_MESSAGE_BYTES = 500  # What a message takes in memory, apart from its text.
_BATCH = 250
_LINE_ID = re.compile(r"(?:.*\.\w+|stdin|input):\d+")

_Timed = tuple[float, Message]
_decode_batch = msgspec.json.Decoder(list[_Timed]).decode


def in_order(
    messages: Iterable[Message], skipped: Counter[str], topics_apart: bool = True
) -> Iterator[Message]:
    """Channels by their earliest time, and each one's messages stably by time.

    Ids are made unique, no message answers itself, and a thread's root names itself.

    A message with no time stays behind the one before it. Lines of a text log, known by their
    ids, keep their order whatever their stamps say.
    """
    channels: dict[str, _Channel] = {}
    id_hashes = array("q")
    with ExitStack() as resources:
        spill: IO[bytes] | None = None
        held = 0
        for message in messages:
            name = message.channel
            if message.is_topic and not topics_apart:
                name = name.removesuffix(f"/{message.thread}")
            if (channel := channels.get(name)) is None:
                channel = channels[name] = _Channel(by_time=not _LINE_ID.fullmatch(message.id))
            if channel.by_time and (message.time or message.clock is not None):
                channel.latest = message.seconds
            if message.reply_to == message.id:
                message.reply_to = None
            if message.thread and not message.is_topic:
                channel.roots.add(message.thread)
            channel.held.append((channel.latest, message))
            id_hashes.append(hash((message.channel, message.id)))
            held += _MESSAGE_BYTES + len(message.text)
            if held > HELD_BYTES:
                spill = spill or resources.enter_context(tempfile.TemporaryFile())
                for channel in channels.values():
                    channel.write_to(spill)
                held = 0
        for channel in channels.values():
            channel.sort()
        ordered = chain.from_iterable(
            channel.messages(spill)
            for channel in sorted(channels.values(), key=lambda channel: channel.earliest)
        )
        repeated = _repeated(id_hashes)
        del id_hashes
        yield from _with_unique_ids(ordered, repeated, skipped) if repeated else ordered


def report_skipped(skipped: Counter[str], place: str) -> None:
    if skipped:
        counts = ", ".join(f"{count:,} {sort[:40]}" for sort, count in skipped.most_common(8))
        logger.info("%s: skipped records that are not messages: %s", place, counts)


@dataclass(slots=True)
class _Channel:
    by_time: bool
    latest: float = -1e18
    earliest: float = math.inf
    held: list[_Timed] = field(default_factory=list)
    runs: list["array[int]"] = field(default_factory=list)
    """Sorted stretches on disk, each as the offsets of its batches. Ordered input makes one."""
    run_end: float = math.inf
    roots: set[str] = field(default_factory=set)

    def sort(self) -> None:
        if self.held:
            self.held.sort(key=itemgetter(0))
            self.earliest = min(self.earliest, self.held[0][0])

    def write_to(self, spill: IO[bytes]) -> None:
        if not self.held:
            return
        self.sort()
        if self.held[0][0] < self.run_end:
            self.runs.append(array("q"))
        for start in range(0, len(self.held), _BATCH):
            self.runs[-1].append(spill.tell())
            spill.write(msgspec.json.encode(self.held[start : start + _BATCH]) + b"\n")
        self.run_end, self.held = self.held[-1][0], []

    def messages(self, spill: IO[bytes] | None) -> Iterator[Message]:
        runs = [_read_run(spill, run) for run in self.runs] if spill else []
        overlap = len(runs) > 1 or (runs and self.held and self.held[0][0] < self.run_end)
        timed = (
            heapq.merge(*runs, self.held, key=itemgetter(0)) if overlap else chain(*runs, self.held)
        )
        messages = map(itemgetter(1), timed)
        return map(self._with_root, messages) if self.roots else messages

    def _with_root(self, message: Message) -> Message:
        if message.thread is None and message.id in self.roots:
            message.thread = message.id
        return message


def _read_run(spill: IO[bytes], offsets: Iterable[int]) -> Iterator[_Timed]:
    for offset in offsets:
        spill.seek(offset)
        yield from _decode_batch(spill.readline())


def _repeated(hashes: "array[int]") -> set[int]:
    import numpy as np

    values = np.frombuffer(hashes, np.int64)
    values.sort()
    return set(values[1:][values[1:] == values[:-1]].tolist())


def _with_unique_ids(
    messages: Iterable[Message], suspects: set[int], skipped: Counter[str]
) -> Iterator[Message]:
    """Drop the copies that overlapping exports hold; number other messages that share an id."""
    uses: Counter[tuple[str, str]] = Counter()
    contents: set[int] = set()
    for message in messages:
        key = message.channel, message.id
        if hash(key) in suspects:
            content = hash((key, message.person, message.time, message.text))
            if content in contents:
                skipped["repeated"] += 1
                continue
            contents.add(content)
            uses[key] += 1
            if uses[key] > 1:
                message.id = f"{message.id} ({uses[key]})"
        yield message
    if renamed := uses.total() - len(uses):
        logger.warning("%d messages had the id of an earlier one, and were given a suffix", renamed)
