"""Logs with known answers: the corpus's annotations, or an export's own replies and threads."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.evaluation.corpus_files import log_name, read_annotations
from unbraid.metrics.conversations import components
from unbraid.readers import read


@dataclass
class LabelledLog:
    """One channel and what is known of it. Labels name messages by their index."""

    name: str
    messages: list[Message] = field(repr=False)
    parents: dict[int, tuple[int, ...]] = field(default_factory=dict, repr=False)
    """The gold parents of each message that has any, in order; its own index for a start."""
    complete: bool = True
    """Whether `parents` covers a whole stretch, starts included. A platform's replies do not:
    they are positive labels only."""
    threads: dict[int, int] = field(default_factory=dict, repr=False)
    """Conversation labels that come without links, such as a platform's threads, in order."""

    @property
    def has_links(self) -> bool:
        return self.complete and bool(self.parents)

    def conversations(self) -> dict[int, int]:
        """A label for each message whose gold conversation is known."""
        if not self.has_links:
            return self.threads
        labels = components(self.parents, len(self.messages)).tolist()
        return {index: labels[index] for index in self.parents}

    @classmethod
    def from_native(cls, messages: list[Message]) -> "LabelledLog":
        """One channel, labelled by the replies and threads that its platform recorded."""
        seen: dict[str | None, int] = {}
        parents, threads, first_in = {}, {}, dict[str | None, int]()
        for index, message in enumerate(messages):
            if message.kind != "system":
                first = first_in.setdefault(message.thread, index)
                if message.thread is not None:
                    threads[index] = first
                if message.reply_to in seen:
                    parents[index] = (seen[message.reply_to],)
            seen[message.id] = index
        if len(first_in) == 1:  # A topic that is the whole channel tells nothing apart.
            threads = {}
        return cls(messages[0].channel, messages, dict(parents), complete=False, threads=threads)


def load_labelled(paths: Iterable[str | os.PathLike[str]]) -> list[LabelledLog]:
    """The logs of each path: an `*.annotation.txt`, its log, a folder of them, or an export.

    An export's channels that have no replies or threads are left out.
    """
    logs: list[LabelledLog] = []
    done: set[Path] = set()
    for path in map(Path, paths):
        for source in _annotation_files(path) or [path]:
            if source.resolve() not in done:
                done.add(source.resolve())
                logs += _annotated(source) if _is_annotation(source) else _native(source)
    return logs


def _is_annotation(path: Path) -> bool:
    return path.name.endswith(".annotation.txt")


def _annotation_files(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(path.rglob("*.annotation.txt"))
    beside = path.parent / f"{log_name(path.name)}.annotation.txt"
    return [beside] if path.exists() and beside.exists() else []


def _annotated(path: Path) -> Iterator[LabelledLog]:
    for name, annotation in read_annotations(path).items():
        logs = [path.parent / f"{name}.{form}.txt" for form in ("ascii", "raw")]
        log = next(filter(Path.exists, logs), None)
        if log is None:
            raise UnbraidError(f"{path}: its log is missing; put {logs[0].name} beside it")
        messages = list(read(log))
        annotation.check(log.name, len(messages))
        yield LabelledLog(name, messages, dict(sorted(annotation.parents.items())))


def _native(path: Path) -> list[LabelledLog]:
    channels: dict[str, list[Message]] = {}
    for message in read(path):
        channels.setdefault(message.channel, []).append(message)
    logs = [
        log for log in map(LabelledLog.from_native, channels.values()) if log.parents or log.threads
    ]
    if not logs:
        raise UnbraidError(
            f"{path}: has no labels to score against; give an export that records replies or "
            "threads, or a log with its *.annotation.txt beside it"
        )
    return logs
