"""The link and cluster files of the Ubuntu IRC corpus.

A link line, `993 1000 -`, says that line 1000 answers line 993. A cluster line lists the lines of
one conversation. Either may open with `<log name>:`.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from unbraid.errors import UnbraidError

_LINE = re.compile(r"(?:(?P<log>.*):)?\s*(?P<numbers>\d{1,12}(?:\s+\d{1,12})*)(?P<link>\s+-)?")
_SUFFIX = re.compile(r"\.(annotation(\.\w+)?|ascii|raw|tok)\.txt$", re.IGNORECASE)


@dataclass
class Annotation:
    """What a link or cluster file says of one log."""

    parents: dict[int, tuple[int, ...]] = field(default_factory=dict)
    conversations: dict[int, int] = field(default_factory=dict)
    last: tuple[int, str] = (-1, "")
    """The highest line of the log that is named, and the place that names it."""

    def check(self, log: str, messages: int) -> None:
        line, place = self.last
        if line >= messages:
            raise UnbraidError(
                f"{place}: points to line {line}, but {log} has {messages} lines, counted from "
                "0; correct the label, or use the log that it was made for"
            )


def log_name(file: str) -> str:
    """`2004-11-15_03` for `dev/2004-11-15_03.ascii.txt` and for each of that log's other files."""
    return _SUFFIX.sub("", re.split(r"[/\\]", file.strip())[-1])


def read_annotations(path: Path) -> dict[str, Annotation]:
    """A link or cluster file, by log name. Lines that name no log belong to the file's own."""
    annotations: dict[str, Annotation] = {}
    for number, text in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
        if not text.strip() or text.lstrip().startswith("#"):
            continue
        place, match = f"{path}, line {number}", _LINE.fullmatch(text.strip())
        lines = sorted(map(int, match["numbers"].split())) if match else []
        if not match or (match["link"] and len(lines) != 2):
            raise UnbraidError(
                f"{place}: {text[:40]!r} is neither a link nor a cluster; write a link as "
                "`993 1000 -` and a cluster as `1000 1002 1003`"
            )
        annotation = annotations.setdefault(log_name(match["log"] or path.name), Annotation())
        annotation.last = max(annotation.last, (lines[-1], place))
        if match["link"]:
            parent, child = lines
            annotation.parents[child] = tuple(sorted({parent, *annotation.parents.get(child, ())}))
        else:
            annotation.conversations.update(dict.fromkeys(lines, number))
    return annotations
