"""A model is a folder: a manifest, a vocabulary, weights and graphs. None of it is a pickle."""

import os
import zlib
from pathlib import Path
from typing import Any, Self

import msgspec
from tokenizers import Tokenizer

from unbraid.errors import UnbraidError
from unbraid.linking.lexicon import Lexicon, WordCounts
from unbraid.linking.runtime import ExportedScorer, TextReader
from unbraid.linking.scoring import Model, Reach

FORMAT = 2  # Covers the files, and the meaning of the features that the weights read.
SHIPPED = Path(__file__).parent.parent / "models"
MANIFEST, TOKENIZER, WORDS = "model.json", "tokenizer.json", "words.json"
WEIGHTS, GRAPH, TEXT_GRAPH = "weights.safetensors", "network.onnx", "text.onnx"


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{MANIFEST}"))


def folder_of(name_or_path: str | os.PathLike[str]) -> Path:
    """Where a model lies. Only a string can be a shipped model's name."""
    return SHIPPED / name_or_path if name_or_path in shipped_names() else Path(name_or_path)


class _Version(msgspec.Struct):
    format: int


class Manifest(_Version):
    reach: Reach
    policy: dict[str, Any]
    """The recipe's `[policy]` table, with every default filled in."""
    checksums: dict[str, int]
    """The CRC-32 of each file that the model needs, and of `reach` and `policy` together."""
    credits: list[str] = []
    """The data that it learned from, that of its teachers and its starting point included."""


class ModelFolder:
    """A folder whose manifest has been read and whose files are whole."""

    def __init__(self, name_or_path: str | os.PathLike[str]) -> None:
        self.path = folder_of(name_or_path)
        if not (self.path / MANIFEST).is_file():
            raise UnbraidError(
                f"{name_or_path}: is not a model (no {MANIFEST}); "
                f"give {' or '.join(shipped_names())}, or a folder that `unbraid train` wrote"
            )
        self.manifest = self._read_manifest()
        checksums = self.manifest.checksums
        if checksums.get(MANIFEST) != _settings_checksum(self.manifest.reach, self.manifest.policy):
            raise self.damaged(MANIFEST, "its settings have been changed")
        for name in sorted({TOKENIZER, WORDS, WEIGHTS, *checksums} - {MANIFEST}):
            if not (self.path / name).is_file():
                raise self.damaged(name, "the file is missing")
            if _checksum(self.path / name) != checksums.get(name):
                raise self.damaged(name, "its checksum is wrong")

    def _read_manifest(self) -> Manifest:
        encoded = (self.path / MANIFEST).read_bytes()
        try:
            version = msgspec.json.decode(encoded, type=_Version).format
            if version > FORMAT:
                raise UnbraidError(
                    f"{self.path}: the model has format {version}, newer than this unbraid "
                    f"reads ({FORMAT}); upgrade unbraid"
                )
            return msgspec.json.decode(encoded, type=Manifest)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self.damaged(MANIFEST, str(error)) from error

    def damaged(self, name: str, cause: str) -> UnbraidError:
        return UnbraidError(f"{self.path / name}: the model is damaged ({cause}); copy it again")

    @property
    def is_exported(self) -> bool:
        """Whether it runs without PyTorch."""
        return GRAPH in self.manifest.checksums

    def lexicon(self) -> Lexicon:
        counts = msgspec.json.decode((self.path / WORDS).read_bytes(), type=WordCounts)
        return Lexicon(Tokenizer.from_file(str(self.path / TOKENIZER)), counts)

    def exported_model(self) -> Model:
        scorer = ExportedScorer(self.path / GRAPH, self.manifest.reach, self.text_reader())
        return Model(self.lexicon(), scorer)

    def text_reader(self) -> TextReader | None:
        """Only a network with encoder layers has one."""
        return TextReader(self.path / TEXT_GRAPH) if TEXT_GRAPH in self.manifest.checksums else None

    @classmethod
    def seal(
        cls, path: Path, lexicon: Lexicon, reach: Reach, policy: dict[str, Any], credits: list[str]
    ) -> Self:
        """Complete a folder that holds weights, and perhaps a graph, with the rest."""
        lexicon.tokenizer.save(str(path / TOKENIZER), pretty=False)
        (path / WORDS).write_bytes(msgspec.json.encode(lexicon.counts))
        files = sorted(file for file in path.rglob("*") if file.is_file())
        checksums = {file.relative_to(path).as_posix(): _checksum(file) for file in files}
        checksums[MANIFEST] = _settings_checksum(reach, policy)
        manifest = Manifest(FORMAT, reach, policy, checksums, credits)
        (path / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        return cls(path)


def _settings_checksum(reach: Reach, policy: dict[str, Any]) -> int:
    return zlib.crc32(
        msgspec.json.encode([reach.window, reach.look_ahead, reach.behind, reach.ahead, policy])
    )


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())
