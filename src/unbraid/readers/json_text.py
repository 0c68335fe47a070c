"""JSON as exporters really write it: what is mended, and what is refused."""

import json
import re
from itertools import accumulate
from typing import TypeVar

import msgspec

from unbraid.errors import UnbraidError
from unbraid.readers import limits

T = TypeVar("T")

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.S)
_BRACKET = re.compile(r"[][{}]")
_SUSPECT = re.compile(r"\\(?:x|u[dD][89a-fA-F])")
_ESCAPE = re.compile(
    r"\\(?:\\|x([0-9a-f]{2})|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(ud[89a-f][0-9a-f]{2}))", re.I
)
_UNQUOTED = re.compile(r'^( +"document_id": )(?!["\d[{-]|null|true|false).*?(,?)\r?$', re.M)
scan = json.JSONDecoder(strict=False).raw_decode


def loads(text: str, kind: type[T], place: str) -> T:
    """One record. Slower than msgspec, but it bears with NaN and with bad escapes."""
    if is_too_deep(text):
        raise limits.too_deep(place)
    try:
        value = json.loads(repaired(text), strict=False)
    except ValueError as error:
        raise Broken.at(place, getattr(error, "msg", "a number is too long")) from error
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise misshapen(place, error) from error


class Broken(UnbraidError):
    @classmethod
    def at(cls, place: str, cause: str) -> "Broken":
        return cls(f"{place}: is not valid JSON ({cause.removesuffix(' at')}); mend or remove it")


def misshapen(place: str, error: msgspec.ValidationError) -> UnbraidError:
    return UnbraidError(
        f"{place}: is not a record of this format ({error}); mend or remove it, "
        "or name another format with --format"
    )


def is_too_deep(text: str, depth: int = 0) -> bool:
    if depth + text.count("{") + text.count("[") <= limits.JSON_DEPTH:
        return False
    steps = (1 if bracket in "[{" else -1 for bracket in _BRACKET.findall(_STRING.sub("", text)))
    return any(level > limits.JSON_DEPTH for level in accumulate(steps, initial=depth))


def repaired(text: str) -> str:
    r"""Mend Telegram's `\x01` and its unquoted values, and replace half a surrogate pair."""
    if '"document_id": ' in text:
        text = _UNQUOTED.sub(r'\1""\2', text)
    if not _SUSPECT.search(text):
        return text
    return _ESCAPE.sub(lambda m: rf"\u00{m[1]}" if m[1] else r"\ufffd" if m[2] else m[0], text)
