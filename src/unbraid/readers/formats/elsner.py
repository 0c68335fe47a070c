"""Elsner and Charniak's annotated logs: `T12 3627 nick :  text`, with `*` for an action."""

import re
from collections.abc import Iterator

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.readers.format import Format, Job

_LINE = re.compile(r"(T-?\d+) (\d+) (\S+) [:*](?: +|$)(.*)")


def parse(job: Job) -> Iterator[Message]:
    (file,) = job.files
    channel, name = file.stem, file.path.name
    for number, line in enumerate(file.lines()):
        if not line.strip():
            continue
        if not (match := _LINE.match(line)):
            raise UnbraidError(
                f"{file.name}, line {number + 1}: is not `T<thread> <seconds> <nick> : <text>`; "
                "mend or remove it"
            )
        label, clock, nick, text = match.groups()
        message = Message(channel, f"{name}:{number}", nick, text=text, clock=float(clock))
        if label == "T-1":
            message.kind = "system"
        else:
            message.thread = label
        yield message


FORMAT = Format(
    lambda file: bool(_LINE.match(file.head)), parse, is_ordered=True, group_of=lambda file: file
)
