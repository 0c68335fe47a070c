"""JSON Lines."""

import re
from collections.abc import Iterable
from operator import attrgetter
from typing import BinaryIO

import msgspec

from unbraid.chat import Message, Row
from unbraid.outputs.batches import batches

# JSON leaves these raw, though a terminal acts on them and some readers end a line at them.
# One pattern for each first byte scans several times faster than their union.
_UNSAFE = (
    re.compile(rb"\x7f"),
    re.compile(rb"\xc2[\x80-\x9f]"),
    re.compile(rb"\xe2(?:\x80[\xa8-\xae]|\x81[\xa6-\xa9])"),
)
_PROJECTIONS = {
    kind: (msgspec.defstruct(kind.__name__, kind.FIELDS, gc=False), attrgetter(*kind.FIELDS))
    for kind in (Message, Row)
}


def write_jsonl(records: Iterable[object], file: BinaryIO) -> None:
    """One record a line: a message's 8 fields, a row's 12, or whatever else msgspec encodes."""
    encoder = msgspec.json.Encoder()
    for batch in batches(map(written, records)):
        lines = encoder.encode_lines(batch)
        for pattern in _UNSAFE:
            lines = pattern.sub(lambda match: b"\\u%04x" % ord(match[0].decode()), lines)
        file.write(lines)


def written(record: object) -> object:
    """A message or row without the fields that only inform the model; anything else as it is."""
    if not isinstance(record, Message):
        return record
    projection, fields = _PROJECTIONS[type(record)]
    return projection(*fields(record))
