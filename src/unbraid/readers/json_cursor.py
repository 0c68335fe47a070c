"""A walk through a JSON document that is too large to load."""

import json
import re
from collections.abc import Collection, Iterator
from typing import IO, Any, TypeVar

import msgspec

from unbraid.readers import limits
from unbraid.readers.json_text import Broken, is_too_deep, misshapen, repaired, scan

T = TypeVar("T")
Header = dict[str, Any]
"""What an object holds before its list of records, leaving out other lists."""

_CHUNK = 2**16  # Each read sets aside so many bytes, however small the file.
_SPACE = re.compile(r"[ \t\r\n]*")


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
            raise misshapen(self._place(self._at), error) from error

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
                value, end = scan(self._text, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = error.msg.startswith("Unterm") or error.pos > len(self._text) - 16
                if may_be_cut and self._read_more():
                    continue
                raise Broken.at(self._place(error.pos), error.msg) from error
            except RecursionError:
                raise limits.too_deep(self._place(self._at)) from None
            if end > len(self._text) - 16 and self._read_more():  # A number may go on.
                continue
            if is_too_deep(self._text[self._at : end], self._depth):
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
        self._text, self._at = self._text[self._at :] + repaired("".join(pieces)), 0
        return True

    def _place(self, position: int) -> str:
        line = self._lines_behind + self._text.count("\n", 0, position) + 1
        return f"{self._name}, line {line}"
