"""What a format provides, and what it is given to work with."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from unbraid.chat import Message
from unbraid.readers.file import File
from unbraid.readers.options import Options
from unbraid.readers.ordering import in_order


class UniqueNames:
    """Gives each key a name that no other key has: `general`, then `general (2)`."""

    def __init__(self) -> None:
        self._given: dict[Hashable, str] = {}
        self._uses: Counter[str] = Counter()

    def of(self, key: Hashable, wish: str) -> str:
        if (name := self._given.get(key)) is None:
            name = wish
            while name in self._uses:
                self._uses[wish] += 1
                name = f"{wish} ({self._uses[wish]})"
            self._given[key], self._uses[name] = name, 1
        return name


class Job:
    """The reading of one group of files. Iterating over it gives the files."""

    def __init__(self, files: Sequence[File], options: Options) -> None:
        self.files, self.options = files, options
        self.current = files[0]
        """The file that was last handed out, to blame for an error."""
        self.skipped: Counter[str] = Counter()
        """How many records of each sort held no message."""
        self.channels = UniqueNames()

    def __iter__(self) -> Iterator[File]:
        for file in self.files:
            self.current = file
            yield file

    def in_order(self, messages: Iterable[Message]) -> Iterator[Message]:
        """All of `messages` are drawn before the first comes back, so edits are known by then."""
        return in_order(messages, self.skipped, self.options.topics_apart)


@dataclass(frozen=True)
class Format:
    recognises: Callable[[File], bool]
    parse: Callable[[Job], Iterator[Message]]
    is_ordered: bool = False
    """Whether `parse` gives one channel after another, in order. If not, its result is sorted."""
    group_of: Callable[[File], Hashable] = lambda file: None
    """Files with the same value are read together. By default any file may hold any channel."""
    attachments_of: Callable[[File], PurePosixPath | None] = lambda file: None
    """The folder, if any, in which this file's export keeps what people attached."""


def in_topic(message: Message, label: str) -> Message:
    """Move a message from its chat to one of the chat's topics, which is a channel of its own."""
    message.channel, message.thread, message.is_topic = f"{message.channel}/{label}", label, True
    return message
