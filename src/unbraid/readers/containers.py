"""Paths, folders, archives and streams to the files in them. No archive is unpacked to disk."""

import io
import os
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from unbraid.errors import UnbraidError
from unbraid.readers import limits
from unbraid.readers.file import HEAD_BYTES, File
from unbraid.readers.streams import blaming, checked, decompressed, view_of

Place = str | os.PathLike[str] | IO[bytes]

_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ\x00", b"\x28\xb5\x2f\xfd")
_ZIP_UTF8_FLAG = 0x800
_DEEPEST_NESTING = 4
_MEMORY_BYTES = 2**27  # How much of a pipe or a tar is kept in memory.


def files_in(place: Place, resources: ExitStack) -> Iterator[File]:
    """Every file in `place`. They can be read for as long as `resources` is open."""
    for file in _outermost(place, resources):
        with file.open() as stream:
            size = stream.seek(0, os.SEEK_END)
        yield from _Unpacking(file.name, size, resources).unpack(file)


def _outermost(place: Place, resources: ExitStack) -> Iterator[File]:
    if not isinstance(place, str | os.PathLike):
        name = getattr(place, "name", None)
        yield _spooled(place, name if isinstance(name, str) and name else "input", resources)
    elif os.fspath(place) == "-":
        yield _spooled(sys.stdin.buffer, "stdin", resources)
    elif not os.path.exists(place):  # noqa: PTH110 (Path takes "" for ".", and raises on long text)
        raise UnbraidError(f"{str(place)[:300]}: no such file or folder; check the path")
    elif (path := Path(place)).is_dir():
        for inner in sorted(path.rglob("*")):
            if inner.is_file() and not _is_litter(inner.relative_to(path).as_posix()):
                yield _on_disk(inner, named=False)
    elif path.is_file():
        yield _on_disk(path, named=True)
    else:
        with path.open("rb") as pipe:
            yield _spooled(pipe, path.name, resources)


def _on_disk(path: Path, named: bool) -> File:
    full = Path(os.path.normpath(path.absolute())).as_posix()
    opener = partial(checked, str(path), partial(io.FileIO, path))
    return File(str(path), PurePosixPath(os.fsencode(full).decode(errors="replace")), opener, named)


def _spooled(stream: IO[bytes], name: str, resources: ExitStack) -> File:
    """A copy of a stream, because formats are recognised first and read afterwards."""
    if isinstance(stream, io.TextIOBase):
        raise UnbraidError(f"{name}: is open as text; open it in binary mode, or give its path")
    copy = resources.enter_context(tempfile.SpooledTemporaryFile(_MEMORY_BYTES))  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return File(name, PurePosixPath(name), partial(view_of, copy))


def _is_litter(inner_path: str) -> bool:
    return any(
        part[:1] == "." or part == "__MACOSX"
        for part in PurePosixPath(inner_path).parts
        if part != ".."
    )


class _Unpacking:
    """Opens the layers of one outer file, and holds them all to one limit of expansion."""

    def __init__(self, name: str, size: int, resources: ExitStack) -> None:
        self.check = partial(limits.check_expansion, packed=size, place=name)
        self.resources = resources
        self.expanded = 0

    def unpack(self, file: File, depth: int = 0, opens_zip: bool = True) -> Iterator[File]:
        with file.open() as stream:
            head = stream.read(512)
        inner: Iterator[File] | None = None
        if head.startswith(_COMPRESSED):
            inner = self._decompressed(file)
        elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            inner = self._zip_members(file) if opens_zip else None
        elif head[257:263] in (b"ustar\x00", b"ustar "):
            inner = self._tar_members(file)
        if inner is None or depth == _DEEPEST_NESTING:
            yield file
            return
        with blaming(file.name):
            members = list(inner)
        # A zip beside other members is something that was attached to a message.
        only_zips = len(members) == 1 or all(each.path.suffix == ".zip" for each in members)
        for member in members:
            yield from [file] if member is file else self.unpack(member, depth + 1, only_zips)

    def _decompressed(self, file: File) -> Iterator[File]:
        plain = replace(file, open=partial(decompressed, file, self.check))
        with plain.open() as stream:
            head = stream.read(HEAD_BYTES)
            # No header tells the full size. Measure what opens suspiciously, to refuse it early.
            if len(head) > 50 * len(zlib.compress(head, 1)):
                while stream.read(2**22):
                    pass
        yield plain

    def _zip_members(self, file: File) -> Iterator[File]:
        archive = zipfile.ZipFile(self.resources.enter_context(file.open()))
        self._count(sum(entry.file_size for entry in archive.infolist()))
        if "xl/workbook.xml" in archive.namelist():
            yield file
            return
        for entry in archive.infolist():
            name = entry.filename
            if not entry.flag_bits & _ZIP_UTF8_FLAG:
                with suppress(UnicodeError):  # Slack writes UTF-8 names without saying so.
                    name = name.encode("cp437").decode()
            if not entry.is_dir() and not _is_litter(name):
                yield _member(file, name.replace("\\", "/"), partial(archive.open, entry))

    def _tar_members(self, file: File) -> Iterator[File]:
        archive = tarfile.TarFile(fileobj=self.resources.enter_context(file.open()))
        for entry in archive:
            self._count(entry.size)
            if entry.isfile() and not _is_litter(entry.name):
                opener: Callable[[], Any] = partial(archive.extractfile, entry)
                # Each step back in a compressed tar decompresses it again from its start.
                if self.expanded <= _MEMORY_BYTES:
                    opener = partial(io.BytesIO, opener().read())
                yield _member(file, entry.name.encode(errors="replace").decode(), opener)

    def _count(self, size: int) -> None:
        self.expanded += size
        self.check(self.expanded)


def _member(archive: File, inner_path: str, opener: Callable[[], IO[bytes]]) -> File:
    name = f"{archive.name}/{inner_path}"
    path = archive.path / inner_path.lstrip("/")
    return File(name, path, partial(checked, name, opener), named=False)
