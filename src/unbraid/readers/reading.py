"""A source to messages: find its files, recognise and group them, and read group by group."""

import io
import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.readers import formats
from unbraid.readers.containers import Place, files_in
from unbraid.readers.file import File
from unbraid.readers.format import DateOrder, Job, Options
from unbraid.readers.ordering import in_order
from unbraid.readers.records import to_message

logger = logging.getLogger(__name__)

Source = Place | Iterable[Place] | Iterable[Message | Mapping[str, Any]] | Any


def read(
    source: Source,
    *,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
) -> Iterator[Message]:
    """The messages of `source`, one channel after another, each in order."""
    options = Options(columns or {}, date_order)
    places = [source] if isinstance(source, str | os.PathLike | io.IOBase) else list(source)
    if not all(isinstance(place, str | os.PathLike | io.IOBase) for place in places):
        yield from in_order(map(to_message, places, range(len(places))), Counter())
        return
    with groups(places, format) as found:
        for group in found:
            yield from group.read(options)


@dataclass(frozen=True)
class Group:
    """Files that must be read together, and that need no others."""

    format: str
    files: Sequence[File]

    def read(self, options: Options) -> Iterator[Message]:
        format, job = formats.load(self.format), Job(self.files, options)
        messages = format.parse(job)
        return messages if format.log_of else in_order(messages, job.skipped)


@contextmanager
def groups(places: Iterable[Place], format: str | None = None) -> Iterator[list[Group]]:
    """The independent groups of files in `places`. Only the files' openings are read."""
    with ExitStack() as resources:
        found: dict[tuple[str, str], list[File]] = defaultdict(list)
        for place in places:
            for file in files_in(place, resources):
                if name := format or formats.recognise(file):
                    log_of = formats.load(name).log_of
                    found[name, log_of(file) if log_of else ""].append(file)
                elif file.named:
                    raise UnbraidError(f"{file.name}: not a known chat format")
        yield [Group(name, files) for (name, _), files in found.items()]
