"""One file of an input, wherever it lies, as bytes, text or lines."""

import io
import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import IO

from unbraid.readers import limits

HEAD_BYTES = 2**18
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_JSON_OPENING = re.compile(r'\{\s*["}]|\[\s*([][{]\s*([][{}"]|$)|$)')
_JSON_KEY = re.compile(r'"([^"\\\n]{1,60})" ?:')
_EXTENSIONS = re.compile(
    r"(\.(txt|log|weechatlog|annot|[ct]sv|(nd)?jsonl?|parquet|xlsx|zip|gz|bz2|xz|zst))+$", re.I
)


@dataclass(eq=False)
class File:
    """A file that can be read any number of times. Compression is already undone."""

    name: str
    """As errors show it: the path that was given, then the path inside any folder or archive."""
    path: PurePosixPath
    """The same in full, since the folders above a log may hold its channel and date."""
    open: Callable[[], IO[bytes]]
    named: bool = True
    """Whether the user named this very file. Others are skipped if they hold no chat."""

    @property
    def stem(self) -> str:
        """The file's name without the extensions that only tell its format."""
        return _EXTENSIONS.sub("", self.path.name) or self.path.name

    @property
    def identity(self) -> Hashable:
        """The same for a path that is given twice. Streams are all different."""
        return self.path if self.path.is_absolute() else self

    @cached_property
    def magic(self) -> bytes:
        with self.open() as stream:
            return stream.read(8)

    @cached_property
    def encoding(self) -> str:
        import chardet

        with self.open() as stream:
            found = chardet.detect(stream.read(HEAD_BYTES), include_encodings=_ENCODINGS)
        # An opening in ASCII says nothing against UTF-8.
        return (found["encoding"] or "ascii").replace("ascii", "utf-8")

    @property
    def head(self) -> str:
        """The opening of the text, by which formats are recognised."""
        return _head(self)

    @property
    def is_json(self) -> bool:
        return bool(_JSON_OPENING.match(self.head))

    @property
    def json_keys(self) -> frozenset[str]:
        """The keys, at any depth, that occur in the opening."""
        return _json_keys(self)

    def text(self, newline: str | None = "\n") -> IO[str]:
        return io.TextIOWrapper(self.open(), self.encoding, errors="replace", newline=newline)

    def lines(self) -> Iterator[str]:
        """The lines without their ends. Only LF ends one, as other breaks occur in messages."""
        count = 0
        is_old_mac = "\r" in self.head and "\n" not in self.head
        with self.text(None if is_old_mac else "\n") as stream:
            while block := stream.read(2**18):
                rest = stream.readline(limits.RECORD_CHARACTERS)
                lines = (block + rest).replace("\r\n", "\n").removesuffix("\n").split("\n")
                count += len(lines)
                if len(rest) == limits.RECORD_CHARACTERS:
                    raise limits.too_long(f"{self.name}, line {count}")
                yield from lines


# Files are recognised one after another, so a folder's many openings need not all be kept.
@lru_cache(maxsize=1)
def _json_keys(file: File) -> frozenset[str]:
    return frozenset(_JSON_KEY.findall(file.head))


@lru_cache(maxsize=1)
def _head(file: File) -> str:
    with file.text() as stream:
        head = stream.read(2**16)
        while head.isspace():
            head = stream.read(2**16)
        return head.lstrip()
