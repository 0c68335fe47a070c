"""Which files belong together, in what format, and the reading of one such group."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from msgspec import ValidationError

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.readers import formats, limits
from unbraid.readers.containers import Place, files_in
from unbraid.readers.file import File
from unbraid.readers.format import Job
from unbraid.readers.options import Options
from unbraid.readers.ordering import report_skipped

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Group:
    """Files that must be read together, and that need no others."""

    format: str
    files: Sequence[File]

    def read(self, options: Options) -> Iterator[Message]:
        format, job = formats.load(self.format), Job(self.files, options)
        messages = self._checked(format.parse(job), job)
        yield from messages if format.is_ordered else job.in_order(messages)
        others = f" and {len(self.files) - 1} more" if len(self.files) > 1 else ""
        report_skipped(job.skipped, f"{self.files[0].name}{others}")

    def _checked(self, messages: Iterator[Message], job: Job) -> Iterator[Message]:
        try:
            for message in messages:
                if len(message.text) > limits.SAFE_CHARACTERS:
                    limits.check_text(message.text, f"{job.current.name}, message {message.id}")
                yield message
        except (ValueError, OverflowError, ValidationError) as error:  # As in the year 1,000,000.
            raise UnbraidError(
                f"{job.current.name}: holds a value that {self.format} cannot have "
                f"({str(error)[:100]}); export the chat again"
            ) from error


@contextmanager
def groups_in(places: Iterable[Place], options: Options) -> Iterator[list[Group]]:
    """The independent groups of files in `places`. Only the files' openings are read."""
    with ExitStack() as resources:
        found: dict[tuple[str, Hashable], dict[Hashable, File]] = defaultdict(dict)
        empty: list[File] = []
        for place in places:
            files = list(files_in(place, resources))
            if len(files) == 1 and files[0].named and not files[0].head:
                empty += files  # One quiet day among daily logs is no error.
                continue
            for file, name in _chats_among(files, options, str(getattr(place, "name", place))):
                group = found[name, formats.load(name).group_of(file)]
                group[file.identity] = file  # Once, however often it was given.
        if empty and not found:
            raise formats.unrecognised(empty[0])
        _report_passed_over(empty)
        yield [Group(name, list(files.values())) for (name, _), files in found.items()]


def _chats_among(files: list[File], options: Options, place: str) -> list[tuple[File, str]]:
    """The files of one input that hold chats, each with its format."""
    names = {file: name for file in files if (name := formats.recognise(file, options))}
    if not names:
        telling = [file for file in files if file.named or formats.is_html(file)]
        if telling or len(files) == 1:
            raise formats.unrecognised((telling or files)[0])
        raise UnbraidError(f"{place}: holds no chat in a known format; see docs/formats.md")
    folders = {file: formats.load(name).attachments_of(file) for file, name in names.items()}
    if attached := set(filter(None, folders.values())):
        names = {
            file: name
            for file, name in names.items()
            if folders[file] or attached.isdisjoint(file.path.parents)
        }
    _report_passed_over([file for file in files if file not in names])
    return list(names.items())


def _report_passed_over(files: list[File]) -> None:
    if files:
        logger.info("skipped files that hold no chat: %d, such as %s", len(files), files[0].name)
