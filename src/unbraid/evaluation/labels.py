"""Logs with known answers: the corpus's annotations, or an export's own replies and threads."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus_files import log_name, read_annotations
from unbraid.metrics.conversations import components
from unbraid.readers import read

Reader = Callable[[list[Path]], Iterable[Message]]

_LABEL_FILES = (".annotation.txt", ".graphs.txt", ".clusters.txt")


@dataclass
class LabelledLog:
    """One channel and what is known of it. Labels name messages by index, in ascending order."""

    name: str
    messages: list[Message] = field(repr=False)
    parents: dict[int, tuple[int, ...]] = field(default_factory=dict, repr=False)
    """The gold parents of each message that has any, earliest first; its own index for a start."""
    complete: bool = True
    """Whether the labels cover a whole stretch, starts included, with the rest only context.
    A platform's replies and threads do not: they are positive labels only."""
    threads: dict[int, int] = field(default_factory=dict, repr=False)
    """Conversation labels that come without links, such as a platform's threads."""

    @classmethod
    def from_native(cls, messages: list[Message]) -> "LabelledLog":
        """One channel, labelled by the replies and threads that its platform recorded."""
        log = cls(messages[0].channel, messages, complete=False)
        seen: dict[str | None, int] = {}
        first_in: dict[str | None, int] = {}
        for index, message in enumerate(messages):
            if message.kind == "system":
                continue
            first = first_in.setdefault(message.thread, index)
            if message.thread is not None:
                log.threads[index] = first
            if message.reply_to in seen:
                log.parents[index] = (seen[message.reply_to],)
            seen[message.id] = index
        if len(first_in) == 1:  # A thread that is the whole channel tells nothing apart.
            log.threads = {}
        return log

    @property
    def has_links(self) -> bool:
        """Whether every link of a stretch is labelled."""
        return self.complete and bool(self.parents)

    @property
    def judged(self) -> list[int]:
        """The messages whose predictions count. The others are context."""
        return list((self.parents or self.threads) if self.complete else range(len(self.messages)))

    def conversations(self) -> dict[int, int]:
        """A label for each message whose gold conversation is known."""
        if not self.has_links:
            return self.threads
        labels = components(self.parents, len(self.messages)).tolist()
        return {index: labels[index] for index in self.parents}


def load_labelled(
    paths: Iterable[str | os.PathLike[str]], read: Reader = read
) -> list[LabelledLog]:
    """The logs of each path: an `*.annotation.txt`, its log, a folder of them, or an export.

    An export's channels that have no replies or threads are left out.
    """
    label_files: dict[Path, Path] = {}
    exports = []
    for path in map(Path, paths):
        found = _label_files(path)
        label_files |= {file.resolve(): file for file in found}
        if not found:
            exports.append(path)
    logs = [log for file in label_files.values() for log in _annotated(file, read)]
    return logs + _native(exports, read) if exports else logs


def _label_files(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(path.rglob("[!.]*.annotation.txt"))
    if path.name.endswith(_LABEL_FILES):
        return [path]
    beside = path.parent / f"{log_name(path.name)}.annotation.txt"
    return [beside] if path.exists() and beside.exists() else []


def _annotated(path: Path, read: Reader) -> Iterator[LabelledLog]:
    annotations = read_annotations(path)
    if not annotations:
        raise UnbraidError(f"{path}: is empty; write one link a line, as `993 1000 -`")
    for name, annotation in annotations.items():
        log = _log_of(name, path)
        messages = list(read([log]))
        annotation.check_inside(log.name, len(messages))
        parents, clusters = sorted(annotation.parents.items()), sorted(annotation.clusters.items())
        yield LabelledLog(name, messages, dict(parents), threads=dict(clusters))


def _log_of(name: str, labels: Path) -> Path:
    """The log beside its labels or, as for the corpus's pooled files, one folder below them."""
    for pattern in ("{}.ascii.txt", "{}.raw.txt", "*/{}.ascii.txt", "*/{}.raw.txt"):
        if found := sorted(labels.parent.glob(pattern.format(glob.escape(name)))):
            return found[0]
    raise UnbraidError(f"{labels}: its log is missing; put {name}.ascii.txt beside it")


def _native(exports: list[Path], read: Reader) -> list[LabelledLog]:
    messages = list(read(exports))
    if logs := _labelled_channels(messages) or _labelled_channels(_topics_merged(messages)):
        return logs
    raise UnbraidError(
        f"{', '.join(map(str, exports))}: no labels to score against; give an export that records "
        "replies or threads, or a log with its *.annotation.txt beside it"
    )


def _labelled_channels(messages: Iterable[Message]) -> list[LabelledLog]:
    channels = groupby(messages, lambda message: message.channel)
    logs = (LabelledLog.from_native(list(channel)) for _, channel in channels)
    return [log for log in logs if log.parents or log.threads]


def _topics_merged(messages: list[Message]) -> Iterator[Message]:
    """Readers give each topic a channel. Back in one, in order of time, topics are labels."""
    return read(
        replace(message, channel=message.channel.removesuffix(f"/{message.thread}"))
        for message in messages
        if message.is_topic
    )


def select(logs: Sequence[LabelledLog], names: Sequence[str]) -> list[LabelledLog]:
    """The logs or channels with these names."""
    known = [log.name for log in logs]
    for name in names:
        if name not in known:
            nearest = get_close_matches(name, known, n=5, cutoff=0)
            raise UnbraidError(
                f"no channel with labels is named {name!r}; the nearest are {', '.join(nearest)}"
            )
    return [log for log in logs if log.name in names]
