"""A pair set: one chat, and three parts of labelled pairs that point into it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self, get_args

import msgspec
import numpy as np

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.linking.stretch import Array
from unbraid.pairs.folders import Folder, Manifest
from unbraid.pairs.labels import Labelled

Task = Literal["direct-reply", "same-thread"]
Split = Literal["time", "random"]
Part = Literal["train", "validation", "test"]
PARTS: tuple[Part, ...] = get_args(Part)

SET_FOLDER = Folder("pair set", "pair-set.json", "unbraid pairs build")
_MESSAGES = "messages.jsonl"


@dataclass(frozen=True)
class Pairs:
    first: Array  # [pair] the earlier message's index.
    second: Array  # [pair] the later message's.
    label: Array  # [pair] true if the second answers the first, or shares its thread.

    def __len__(self) -> int:
        return len(self.label)

    def __getitem__(self, chosen: Array) -> Self:
        return type(self)(self.first[chosen], self.second[chosen], self.label[chosen])

    def __iter__(self) -> Iterator[tuple[int, int, bool]]:
        return zip(self.first.tolist(), self.second.tolist(), self.label.tolist(), strict=True)

    def sample(self, most: int, random: np.random.Generator) -> Self:
        """At most so many, drawn uniformly."""
        return self[np.sort(random.choice(len(self), min(most, len(self)), replace=False))]

    def balanced(self, random: np.random.Generator, most: int | None = None) -> Self:
        """As many of one class as of the other, drawn uniformly."""
        classes = np.flatnonzero(self.label), np.flatnonzero(~self.label)
        size = min(*map(len, classes), (most or len(self)) // 2)
        chosen = [random.choice(each, size, replace=False) for each in classes]
        return self[np.sort(np.concatenate(chosen))]


class _Manifest(Manifest):
    task: Task
    split: Split
    training_ends: float | None


class _Line(msgspec.Struct, gc=False):
    first: int
    second: int
    label: bool


@dataclass(frozen=True, repr=False)
class PairSet:
    task: Task
    chat: list[Labelled]
    train: Pairs
    validation: Pairs
    test: Pairs
    training_ends: float | None
    """The second at which the training period ends. A random split has no such period."""

    @property
    def split(self) -> Split:
        return "random" if self.training_ends is None else "time"

    @cached_property
    def messages(self) -> list[Message]:
        return [each.message for each in self.chat]

    def __getitem__(self, part: Part) -> Pairs:
        if part not in PARTS:
            raise UnbraidError(f"a pair set has no part {part!r}; choose {', '.join(PARTS)}")
        pairs: Pairs = getattr(self, part)
        return pairs

    def __repr__(self) -> str:
        sizes = (
            f"{part} {len(self[part]):,} ({self[part].label.sum():,} positive)" for part in PARTS
        )
        return f"{self.task} pairs, {self.split} split: {', '.join(sizes)}"

    def capped(self, train: int, validation: int, test: int, seed: int = 0) -> Self:
        """The same set with at most so many pairs in each part. Training stays balanced."""
        random = np.random.default_rng(seed)
        return replace(
            self,
            test=self.test.sample(test, random),
            validation=self.validation.sample(validation, random),
            train=self.train.balanced(random, train),
        )

    def save(self, folder: str | os.PathLike[str]) -> None:
        encoder = msgspec.json.Encoder()
        with SET_FOLDER.writing(folder) as draft:
            (draft / _MESSAGES).write_bytes(encoder.encode_lines(self.chat))
            for part in PARTS:
                lines = encoder.encode_lines(_Line(*pair) for pair in self[part])
                (draft / f"{part}.jsonl").write_bytes(lines)
            SET_FOLDER.seal(draft, _Manifest(self.task, self.split, self.training_ends))

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        manifest = SET_FOLDER.open(folder, _Manifest)
        encoded = Path(folder, _MESSAGES).read_bytes()
        chat = msgspec.json.Decoder(Labelled).decode_lines(encoded)
        train, validation, test = (_read_pairs(Path(folder, f"{part}.jsonl")) for part in PARTS)
        return cls(manifest.task, chat, train, validation, test, manifest.training_ends)


def _read_pairs(path: Path) -> Pairs:
    lines = msgspec.json.Decoder(_Line).decode_lines(path.read_bytes())
    first, second, label = np.array(list(map(msgspec.structs.astuple, lines)), np.intp).T
    return Pairs(first, second, label > 0)
