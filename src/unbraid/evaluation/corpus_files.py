"""The link and cluster files of the Ubuntu IRC corpus.

A link line, `993 1000 -`, says that line 1000 answers line 993. A cluster line lists the lines of
one conversation. Either may open with `<log name>:`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from unbraid.errors import UnbraidError
from unbraid.metrics.links import Links
from unbraid.readers.containers import files_in
from unbraid.readers.file import File

_LINE = re.compile(r"(?:(?P<log>.*):)?\s*(?P<numbers>\d{1,12}(?:\s+\d{1,12})*)(?P<link>\s+-)?")
_SUFFIX = re.compile(r"\.(annotation(\.\w+)?|ascii|raw|tok)\.txt$", re.IGNORECASE)


@dataclass
class Annotation:
    """What link and cluster files say of one log. Both mappings are by line."""

    parents: dict[int, tuple[int, ...]] = field(default_factory=dict)
    clusters: dict[int, int] = field(default_factory=dict)
    last: tuple[int, str] = (-1, "")
    """The highest line of the log that is named, and the place that names it."""

    def check_inside(self, log: str, messages: int) -> None:
        line, place = self.last
        if line >= messages:
            raise UnbraidError(
                f"{place}: points to line {line}, but {log} has {messages} lines, counted from "
                "0; correct the label, or use the log that it was made for"
            )

    def add_link(self, parent: int, child: int) -> None:
        self.parents[child] = tuple(sorted({parent, *self.parents.get(child, ())}))

    def add_cluster(self, lines: list[int], place: str) -> None:
        if listed := self.clusters.keys() & lines:
            raise UnbraidError(
                f"{place}: puts line {min(listed)} in a second cluster; list it once, "
                "or end the line with ` -` if it is a link"
            )
        self.clusters |= dict.fromkeys(lines, lines[0])


def log_name(file: str) -> str:
    """`2004-11-15_03` for `dev/2004-11-15_03.ascii.txt` and for each of that log's other files."""
    return _SUFFIX.sub("", re.split(r"[/\\]", file.strip())[-1])


def is_corpus_file(file: File) -> bool:
    return bool(_LINE.fullmatch(next(_statements(file), (0, ""))[1]))


def read_annotations(path: Path) -> dict[str, Annotation]:
    with ExitStack() as resources:
        return parse_annotations(*files_in(path, resources))


def parse_annotations(*files: File) -> dict[str, Annotation]:
    """Link or cluster files, by log name. Lines that name no log belong to their file's own."""
    annotations: dict[str, Annotation] = {}
    for file in files:
        for name, annotation in _parse(file).items():
            if annotations.setdefault(name, annotation) is not annotation:
                raise UnbraidError(f"{file.name}: is a second file for {name}; give only one")
    return annotations


def _parse(file: File) -> dict[str, Annotation]:
    annotations: defaultdict[str, Annotation] = defaultdict(Annotation)
    for number, text in _statements(file):
        place, match = f"{file.name}, line {number}", _LINE.fullmatch(text)
        lines = sorted(map(int, match["numbers"].split())) if match else []
        if not match or (match["link"] and len(lines) != 2):
            raise UnbraidError(
                f"{place}: {text[:40]!r} is neither a link nor a cluster; write a link as "
                "`993 1000 -` and a cluster as `1000 1002 1003`"
            )
        annotation = annotations[log_name(match["log"] or file.path.name)]
        annotation.last = max(annotation.last, (lines[-1], place))
        if match["link"]:
            annotation.add_link(*lines)
        else:
            annotation.add_cluster(lines, place)
        if annotation.parents and annotation.clusters:
            raise UnbraidError(
                f"{place}: mixes links and clusters for one log; end every link with ` -`, "
                "and give clusters on their own"
            )
    return annotations


def link_lines(log: str, parents: Links) -> Iterator[str]:
    for child, earlier in parents.items():
        for parent in earlier:
            yield f"{log}:{parent} {child} -\n"


def cluster_lines(log: str, clusters: Mapping[int, int]) -> Iterator[str]:
    members = defaultdict(list)
    for line, cluster in clusters.items():
        members[cluster].append(str(line))
    for lines in members.values():
        yield f"{log}:{' '.join(lines)}\n"


def _statements(file: File) -> Iterator[tuple[int, str]]:
    """The numbered lines that are neither empty nor comments."""
    lines = (part for line in file.lines() for part in line.split("\r"))
    for number, line in enumerate(lines, 1):
        if (text := line.strip()) and not text.startswith("#"):
            yield number, text
