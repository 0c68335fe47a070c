"""A source cut into units of work: shares of whole files, and blocks of anything else."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeGuard

from msgspec import structs

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.linking.scoring import Reach
from unbraid.parallel.blocks import Block, blocks
from unbraid.readers import Group, Options, Source, groups_in, read_with
from unbraid.readers.containers import Place, files_in
from unbraid.readers.file import File
from unbraid.readers.format import UniqueNames

UNIT_BYTES = 2_000_000  # Some 20,000 messages, beside which a block's margins are small.


class StoredFile(NamedTuple):
    path: Path
    size: int
    named: bool

    def open(self, resources: ExitStack) -> File:
        if not self.path.is_file() or self.path.stat().st_size < self.size:
            raise UnbraidError(
                f"{self.path}: a worker does not find the same file there; "
                "share the folder with the workers, or give it as one archive"
            )
        return replace(next(files_in(self.path, resources)), named=self.named)


class StoredGroup(NamedTuple):
    """A group of files as a worker finds it."""

    number: int
    format: str
    files: list[StoredFile]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    def read(self, options: Options) -> Iterator[Message]:
        with ExitStack() as resources:
            files = [file.open(resources) for file in self.files]
            yield from _marked(self.number, Group(self.format, files).read(options))


class Share(NamedTuple):
    """Groups that one worker reads and links by itself."""

    groups: list[StoredGroup]
    size: int


def units(
    source: Source, options: Options, reach: Reach, fewest_shares: int | None = None
) -> Iterator[Block | Share]:
    """In the order of the rows. Each channel's name bears a mark, which `ChannelNames` removes.

    A group that is larger than a unit is read here and cut into blocks, unless `fewest_shares`
    is given and the source has room for that many of its size.
    """
    places = [source] if isinstance(source, str | os.PathLike) else source
    if not _are_many_files(places):
        yield from blocks(_marked(0, read_with(source, options)), reach, UNIT_BYTES)
        return
    with groups_in(places, options) as groups:
        stored = [_stored(number, group) for number, group in enumerate(groups)]
        total = sum(each.size for each in stored if each)
        largest = max(UNIT_BYTES, total // fewest_shares if fewest_shares else 0)
        sent = [each if each and each.size <= largest else None for each in stored]
        for is_sent, run in groupby(range(len(groups)), lambda at: sent[at] is not None):
            if is_sent:
                yield from _shares(filter(None, map(sent.__getitem__, run)))
            else:
                messages = (each for at in run for each in _marked(at, groups[at].read(options)))
                yield from blocks(messages, reach, UNIT_BYTES)


def _are_many_files(places: object) -> TypeGuard[Sequence[Place]]:
    if not isinstance(places, Sequence):
        return False
    on_disk = all(isinstance(each, str | os.PathLike) and _is_on_disk(each) for each in places)
    return on_disk and (len(places) > 1 or any(Path(each).is_dir() for each in places))


def _is_on_disk(place: str | os.PathLike[str]) -> bool:
    return os.fspath(place) != "-" and (Path(place).is_file() or Path(place).is_dir())


def _stored(number: int, group: Group) -> StoredGroup | None:
    """None for a group inside an archive, which only the process that opened it can read."""
    files = []
    for file in group.files:
        path = Path(file.name).absolute()
        if not path.is_file():
            return None
        files.append(StoredFile(path, path.stat().st_size, file.named))
    return StoredGroup(number, group.format, files)


def _shares(groups: Iterable[StoredGroup]) -> Iterator[Share]:
    held, size = [], 0
    for group in groups:
        held.append(group)
        size += group.size
        if 2 * size >= UNIT_BYTES:
            yield Share(held, size)
            held, size = [], 0
    if held:
        yield Share(held, size)


def _marked(number: int, messages: Iterable[Message]) -> Iterator[Message]:
    """Unrelated groups may use one name, so each channel is marked with its group's number."""
    for channel, run in groupby(messages, attrgetter("channel")):
        marked = f"{number}:{channel}"
        for message in run:
            yield structs.replace(message, channel=marked)


def unmarked(channel: str) -> str:
    return channel.partition(":")[2]


class ChannelNames(dict[str, str]):
    """Looks up a marked name as `read` gives it, if names are looked up in the order of rows."""

    def __init__(self) -> None:
        self._names = UniqueNames()

    def __missing__(self, marked: str) -> str:
        self[marked] = self._names.of(marked, unmarked(marked))
        return self[marked]
