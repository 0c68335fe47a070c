"""JSON of any size to typed records, holding one record at a time."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

import msgspec

from unbraid.readers import limits
from unbraid.readers.file import File
from unbraid.readers.json_cursor import Cursor, Header
from unbraid.readers.json_text import Broken, is_too_deep, loads, scan

T = TypeVar("T")

_INDENTED = re.compile(r"\{\s*\n")


def records(file: File, kind: type[T], *keys: str) -> Iterator[T]:
    """The records of JSON Lines, of a bare list, or of the lists under any of `keys`."""
    if file.head.startswith("{") and not _opens_with_list(file, keys):
        is_indented = _INDENTED.match(file.head)
        return _sequence(file, kind) if is_indented else json_lines(file, kind)
    return (record for _, found in lists(file, kind, *keys) for record in found)


def json_lines(file: File, kind: type[T], on_cut: Callable[[], None] | None = None) -> Iterator[T]:
    """One record a line. Given `on_cut`, a half-written last line calls it and is no error."""
    decode = msgspec.json.Decoder(kind, strict=False).decode
    lines = enumerate(file.lines(), 1)
    for number, line in lines:
        try:
            if len(line) > 2 * limits.JSON_DEPTH and is_too_deep(line):
                raise RecursionError
            yield decode(line)
        except (msgspec.DecodeError, RecursionError):
            if line := line.strip().strip("\ufeff"):
                try:
                    yield loads(line, kind, f"{file.name}, line {number}")
                except Broken:
                    if not on_cut or any(rest.strip() for _, rest in lines):
                        raise
                    on_cut()


def lists(file: File, kind: type[T], *keys: str) -> Iterator[tuple[Header, Iterator[T]]]:
    """Each list that is the whole file or lies under one of `keys`, with its object's header.

    Each list must be drawn to its end before the next.
    """
    for _, header, cursor in walk(file, keys):
        yield header, cursor.items(kind)


def walk(file: File, keys: Collection[str]) -> Iterator[tuple[str, Header, Cursor]]:
    """As `lists`, for lists of several kinds: the caller draws each from the cursor."""
    with file.text() as stream:
        cursor = Cursor(stream, file.name)
        while opening := cursor.peek():
            if opening == "[":
                yield "", {}, cursor
            else:
                yield from cursor.descend(keys, {})


def first_object(file: File) -> Header | None:
    """The object with which the file opens, if it is short and sound."""
    try:
        return scan(file.head)[0] if file.head.startswith("{") else None
    except (ValueError, RecursionError):
        return None


def _opens_with_list(file: File, keys: Collection[str]) -> bool:
    """Whether the first object wraps a list of records, and so is no record itself."""
    if (first := first_object(file)) is not None:
        return any(isinstance(first.get(key), list) for key in keys)
    return any(re.search(rf'"{key}"\s*:\s*\[', file.head) for key in keys)


def _sequence(file: File, kind: type[T]) -> Iterator[T]:
    with file.text() as stream:
        cursor = Cursor(stream, file.name)
        while cursor.peek():
            yield cursor.record(kind)
