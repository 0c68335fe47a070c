"""Pair sets and pair models are folders, each with a manifest that vouches for its files."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from unbraid.errors import UnbraidError
from unbraid.files import replacing

FORMAT = 1


class Manifest(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    checksums: dict[str, int] = {}
    """The CRC-32 of each file."""


M = TypeVar("M", bound=Manifest)


@dataclass(frozen=True)
class Folder:
    """One kind of folder."""

    noun: str
    manifest: str
    command: str
    """The command that writes one."""

    def is_at(self, path: str | os.PathLike[str]) -> bool:
        return Path(path, self.manifest).is_file()

    @contextmanager
    def writing(self, path: str | os.PathLike[str]) -> Iterator[Path]:
        """An empty folder that will replace `path`, if that is empty or of this kind."""
        target = Path(path)
        if target.exists() and not self.is_at(path) and (target.is_file() or any(target.iterdir())):
            raise UnbraidError(f"{path}: exists and is not a {self.noun}; choose another folder")
        target.resolve().parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as draft:
            draft.mkdir()
            yield draft

    def seal(self, path: Path, manifest: Manifest) -> None:
        manifest.checksums = {file.name: _checksum(file) for file in sorted(path.iterdir())}
        (path / self.manifest).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))

    def open(self, path: str | os.PathLike[str], kind: type[M]) -> M:
        """The folder's manifest, once its files are known to be whole."""
        remedy = f"give a folder that `{self.command}` wrote"
        if not self.is_at(path):
            raise UnbraidError(f"{path}: is not a {self.noun} (no {self.manifest}); {remedy}")
        encoded = Path(path, self.manifest).read_bytes()
        try:
            if msgspec.json.decode(encoded, type=Manifest).format > FORMAT:
                raise UnbraidError(f"{path}: has a newer format than {FORMAT}; upgrade unbraid")
            manifest = msgspec.json.decode(encoded, type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UnbraidError(f"{Path(path, self.manifest)}: {error}; {remedy}") from error
        for name, checksum in manifest.checksums.items():
            file = Path(path, name)
            if not file.is_file() or _checksum(file) != checksum:
                raise UnbraidError(f"{file}: is missing or has been changed; {remedy}")
        return manifest


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())
