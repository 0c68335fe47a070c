"""Conversations one after another, each in its own colour."""

import os
from collections.abc import Iterable, Iterator
from itertools import cycle, groupby
from operator import attrgetter
from typing import TextIO

from unbraid.chat import Conversation, Row, conversations
from unbraid.outputs.escaping import printable, printable_lines
from unbraid.outputs.stamps import stamp

_COLOURS = ("36", "33", "35", "32", "34", "31")
_BOLD, _DIM = "1", "2"


def write_terminal(rows: Iterable[Row], file: TextIO) -> None:
    """Each channel's conversations, and then the system lines that belong to none."""
    for channel, group in groupby(conversations(rows), attrgetter("channel")):
        talks: list[Conversation] = []
        system_lines: list[Row] = []
        for conversation in group:
            if any(row.kind != "system" for row in conversation):
                talks.append(conversation)
            else:
                system_lines += conversation
        size = sum(map(len, talks))
        summary = f"{_count(size, 'message')} in {_count(len(talks), 'conversation')}"
        file.write(f"{_styled(printable(channel), _BOLD)}  {_styled(summary, _DIM)}\n\n")
        for talk, colour in zip(talks, cycle(_COLOURS)):
            people = printable(", ".join(talk.participants))
            file.writelines(_block(f"{_count(len(talk), 'message')}  {people}", talk.rows, colour))
        if system_lines:
            file.writelines(_block(_count(len(system_lines), "system line"), system_lines, _DIM))


def _block(title: str, rows: list[Row], colour: str) -> Iterator[str]:
    bar = _styled("│", colour)
    yield _styled(f"╭ {title}", colour) + "\n"
    for row in rows:
        head = _styled(f"{when} ", _DIM) if (when := stamp(row)) else ""
        if row.author:
            head += _styled(printable(row.author), colour) + " "
        text = printable_lines(row.text).replace("\n", f"\n{bar}   ")
        yield f"{bar} {head}{text}\n"
    yield "\n"


def _styled(text: str, code: str) -> str:
    return text if os.environ.get("NO_COLOR") else f"\x1b[{code}m{text}\x1b[0m"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
