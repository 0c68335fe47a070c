"""JSON of any size to typed records, holding one record at a time."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from itertools import accumulate
from typing import IO, Any, TypeVar

import msgspec

from unbraid.errors import UnbraidError
from unbraid.readers import limits
from unbraid.readers.file import File

T = TypeVar("T")
Header = dict[str, Any]
"""What an object holds before its list of records, leaving out other lists."""

_CHUNK = 2**19
_INDENTED = re.compile(r"\{\s*\n")
_SPACE = re.compile(r"[ \t\r\n]*")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.S)
_BRACKET = re.compile(r"[][{}]")
_SUSPECT = re.compile(r"\\(?:x|u[dD][89a-fA-F])")
_ESCAPE = re.compile(
    r"\\(?:\\|x([0-9a-f]{2})|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2}))", re.I
)
_UNQUOTED = re.compile(r'^( +"document_id": )(?!["\d[{-]|null|true|false).*?(,?)\r?$', re.M)
_scan = json.JSONDecoder(strict=False).raw_decode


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
            if len(line) > 2 * limits.JSON_DEPTH and _is_too_deep(line):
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


def walk(file: File, keys: Collection[str]) -> Iterator[tuple[str, Header, "Cursor"]]:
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
        return _scan(file.head)[0] if file.head.startswith("{") else None
    except (ValueError, RecursionError):
        return None


def loads(text: str, kind: type[T], place: str) -> T:
    """One record. Slower than msgspec, but it bears with NaN and with bad escapes."""
    if _is_too_deep(text):
        raise limits.too_deep(place)
    try:
        value = json.loads(_repaired(text), strict=False)
    except ValueError as error:
        raise Broken.at(place, getattr(error, "msg", "a number is too long")) from error
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise _misshapen(place, error) from error


class Broken(UnbraidError):
    @classmethod
    def at(cls, place: str, cause: str) -> "Broken":
        return cls(f"{place}: is not valid JSON ({cause.removesuffix(' at')}); mend or remove it")


def _misshapen(place: str, error: msgspec.ValidationError) -> UnbraidError:
    return UnbraidError(
        f"{place}: is not a record of this format ({error}); mend or remove it, "
        "or name another format with --format"
    )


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


def _is_too_deep(text: str, depth: int = 0) -> bool:
    if depth + text.count("{") + text.count("[") <= limits.JSON_DEPTH:
        return False
    steps = (1 if bracket in "[{" else -1 for bracket in _BRACKET.findall(_STRING.sub("", text)))
    return any(level > limits.JSON_DEPTH for level in accumulate(steps, initial=depth))


def _repaired(text: str) -> str:
    r"""Mend Telegram's `\x01` and its unquoted values, and replace half a surrogate pair."""
    if '"document_id": ' in text:
        text = _UNQUOTED.sub(r'\1""\2', text)
    if not _SUSPECT.search(text):
        return text
    return _ESCAPE.sub(lambda m: rf"\u00{m[1]}" if m[1] else r"\ufffd" if m[2] else m[0], text)


class Cursor:
    """A place in a stream of JSON. It steps over brackets itself and leaves values to `json`."""

    def __init__(self, stream: IO[str], name: str) -> None:
        self._stream, self._name = stream, name
        self._text, self._at = "", 0
        self._lines_behind = self._depth = 0

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def descend(
        self, keys: Collection[str], header: Header
    ) -> Iterator[tuple[str, Header, "Cursor"]]:
        """Stop at each list under one of `keys` within the object here, filling `header`."""
        for _ in self._members("{", "}"):
            key = str(self._value())
            self._expect(":")
            if (opening := self.peek()) == "{":
                header[key] = {}
                yield from self.descend(keys, header[key])
            elif opening != "[":
                header[key] = self._value()
            elif key in keys:
                yield key, header, self
            else:
                for _ in self._members("[", "]"):
                    if key == "list" and self.peek() == "{":  # Telegram's chats
                        yield from self.descend(keys, {})
                    else:
                        self._value()

    def items(self, kind: type[T]) -> Iterator[T]:
        for _ in self._members("[", "]"):
            yield self.record(kind)

    def record(self, kind: type[T]) -> T:
        try:
            return msgspec.convert(self._value(), kind, strict=False)
        except msgspec.ValidationError as error:
            raise _misshapen(self._place(self._at), error) from error

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        self._depth += 1
        if self._depth > limits.JSON_DEPTH:
            raise limits.too_deep(self._place(self._at))
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._at += 1
        self._depth -= 1

    def _expect(self, character: str) -> None:
        if (found := self.peek()) != character:
            cause = f"Expecting '{character}'" if found else "it is cut short"
            raise Broken.at(self._place(self._at), cause)
        self._at += 1

    def _value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _scan(self._text, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = error.msg.startswith("Unterm") or error.pos > len(self._text) - 16
                if may_be_cut and self._read_more():
                    continue
                raise Broken.at(self._place(error.pos), error.msg) from error
            except RecursionError:
                raise limits.too_deep(self._place(self._at)) from None
            if end > len(self._text) - 16 and self._read_more():  # A number may go on.
                continue
            if _is_too_deep(self._text[self._at : end], self._depth):
                raise limits.too_deep(self._place(self._at))
            self._at = end
            return value

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > limits.RECORD_CHARACTERS:
            raise limits.too_long(self._place(self._at))
        pieces = [self._stream.read(max(_CHUNK, held))]
        if not pieces[0]:
            return False
        pieces.append(self._stream.readline(4099))  # Never end inside what may need repair.
        while "\\" in pieces[-1][-12:]:
            pieces.append(self._stream.readline(4099))
        self._lines_behind += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :] + _repaired("".join(pieces)), 0
        return True

    def _place(self, position: int) -> str:
        line = self._lines_behind + self._text.count("\n", 0, position) + 1
        return f"{self._name}, line {line}"
