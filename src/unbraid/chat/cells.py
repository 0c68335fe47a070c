"""Text as a CSV cell that a spreadsheet will not run, and back again."""

import re

# What starts a formula, even after spaces or in full width; and the guard itself.
_NEEDS_GUARD = re.compile(r"['\t\r\n]|[\s\x00]*[-=+@－＝＋＠]|\Z")


def to_cell(text: str | None) -> str:
    """An empty cell for None. An apostrophe guards a formula, an apostrophe or empty text."""
    if text is None:
        return ""
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def from_cell(cell: str) -> str | None:
    """The inverse of `to_cell`. A cell that `to_cell` would not have guarded is left as it is."""
    if not cell:
        return None
    return cell[1:] if cell[0] == "'" and _NEEDS_GUARD.match(cell, 1) else cell
