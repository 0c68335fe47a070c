"""What a format provides, and what it is given to work with."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from unbraid.chat import Message
from unbraid.readers.file import File

DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class Options:
    """What the user may settle when a file does not."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's column for each of our fields, where the usual names do not find it."""
    date_order: DateOrder | None = None
    """How to read a date such as 03/04/05."""
    topics_apart: bool = True
    """If false, the topics of one chat stay interleaved by time, as people saw them."""


@dataclass
class Job:
    """The reading of one group of files."""

    files: Sequence[File]
    options: Options
    skipped: Counter[str] = field(default_factory=Counter)
    """How many records of each sort held no message."""


@dataclass(frozen=True)
class Format:
    recognises: Callable[[File], bool]
    parse: Callable[[Job], Iterator[Message]]
    log_of: Callable[[File], str] | None = None
    """For formats that keep file order: files with the same value here are read as one log.

    Without it, any file may hold any channel, so all are read together and sorted by time.
    """
