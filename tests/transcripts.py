"""Linked rows from a few typed lines, and text that tries to be more than text."""

import re
from datetime import datetime, timedelta

from hypothesis import strategies as st

from unbraid import Row

START = datetime(2024, 3, 16, 9)
HOSTILE = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)><!--<script>",
    '"><iframe src="x"> &amp; $script ${data}',
    "=cmd|' /C calc'!A0",
    " +1+1",
    "@SUM(A1)",
    "-2",
    "  indented; spaced ",
    "\t=1",
    "'quoted",
    "'=guarded",
    "\x1b[2J\x1b]0;title\x07\x9b31m\x7f\x00",
    "\u202egpj.exe\u2066 שלום مرحبا",
    'one\r\ntwo, "three"\rfour\u2028five\x85',
]


def transcript(lines, channel="#help"):
    """Lines of `author: text`, or `author > 2: text` for a reply to line 2, a minute apart.

    An author whose name ends in `bot` is one, and `*` is the system.
    """
    rows = []
    for line in lines.strip().splitlines():
        author, parent, text = re.fullmatch(r"\s*(.+?)(?: > (\d+))?: ?(.*)", line).groups()
        rows.append(row(rows, author, text, parent and int(parent), channel))
    return rows


def row(earlier, author, text, parent=None, channel="#help"):
    """The row that follows `earlier`."""
    number = len(earlier)
    return Row(
        channel,
        str(number),
        None if author == "*" else author,
        START + timedelta(minutes=number),
        text,
        "system" if author == "*" else "bot" if author.endswith("bot") else "message",
        parent_id=None if parent is None else str(parent),
        conversation_id=str(number) if parent is None else earlier[parent].conversation_id,
    )


def hostile_rows():
    """One conversation, with each hostile string as a text and as a name."""
    rows = []
    for text in HOSTILE:
        rows.append(row(rows, text, text, len(rows) - 1 if rows else None, channel=HOSTILE[0]))
    return rows


@st.composite
def forests(draw):
    """Any reply structure; message `n` begins with the word `m<n>`."""
    rows = []
    for number in range(draw(st.integers(1, 30))):
        parent = draw(st.none() | st.integers(0, number - 1)) if number else None
        text = f"m{number} " + "word " * draw(st.integers(0, 25))
        rows.append(row(rows, draw(st.sampled_from(["ann", "ben", "cy"])), text.strip(), parent))
    return rows
