"""JSON Lines."""

import re
from collections.abc import Iterable
from typing import BinaryIO

import msgspec

from unbraid.outputs.batches import batches
from unbraid.outputs.records import written

# JSON leaves these raw, though a terminal acts on them and some readers end a line at them.
# One pattern for each first byte scans several times faster than their union.
_UNSAFE = (
    re.compile(rb"\x7f"),
    re.compile(rb"\xc2[\x80-\x9f]"),
    re.compile(rb"\xe2(?:\x80[\xa8-\xae]|\x81[\xa6-\xa9])"),
)


def write_jsonl(records: Iterable[object], file: BinaryIO) -> None:
    """One record a line: a message's 8 fields, a row's 12, or whatever else msgspec encodes."""
    encoder = msgspec.json.Encoder()
    for batch in batches(map(written, records)):
        lines = encoder.encode_lines(batch)
        for pattern in _UNSAFE:
            lines = pattern.sub(lambda match: b"\\u%04x" % ord(match[0].decode()), lines)
        file.write(lines)
