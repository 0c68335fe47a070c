"""What a worker does with a unit. Messages and rows travel as JSON, which is quick to convert."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from unbraid.chat import Message, Row
from unbraid.errors import UnbraidError
from unbraid.linking import Model, link
from unbraid.linking.linker import score
from unbraid.linking.native import without_native
from unbraid.linking.stretch import Array
from unbraid.loading import fingerprint, load_model, locate
from unbraid.notices import collected_notices
from unbraid.outputs.tables import write_parquet
from unbraid.parallel.units import Share, unmarked
from unbraid.readers import Options

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    """The settings that every unit of one run shares."""

    model_name: str
    model_fingerprint: bytes
    options: Options
    ignore_native: bool
    look_ahead: bool

    @classmethod
    def of(
        cls, model: str | os.PathLike[str], options: Options, ignore_native: bool, look_ahead: bool
    ) -> Self:
        job = cls(locate(model), fingerprint(model), options, ignore_native, look_ahead)
        job.model()
        return job

    def model(self) -> Model:
        return _load(self.model_name, self.model_fingerprint)

    def score_block(self, seen: bytes, own: slice) -> Array:
        spoken = msgspec.json.decode(seen, type=list[Message])
        shown = list(map(without_native, spoken)) if self.ignore_native else spoken
        return score(shown, self.model(), self.look_ahead)[own]

    def link_share(self, share: Share) -> bytes:
        return msgspec.json.encode(list(self._rows(share)))

    def write_share(self, share: Share, part: Path) -> dict[str, int]:
        """Write the rows under their channels' own names, and count them by marked name."""
        counts: dict[str, int] = {}

        def counted(row: Row) -> Row:
            counts[row.channel] = counts.get(row.channel, 0) + 1
            row.channel = unmarked(row.channel)
            return row

        write_parquet(map(counted, self._rows(share)), part)
        return counts

    def _rows(self, share: Share) -> Iterator[Row]:
        messages = chain.from_iterable(group.read(self.options) for group in share.groups)
        return link(
            messages, self.model(), ignore_native=self.ignore_native, look_ahead=self.look_ahead
        )


def with_notices(work: Callable[[], T]) -> tuple[T, list[str]]:
    with collected_notices() as notices:
        return work(), notices


@lru_cache(maxsize=1)
def _load(name: str, expected: bytes) -> Model:
    model = load_model(name)
    if fingerprint(name) != expected:
        raise UnbraidError(f"{name}: is another model on a worker; install the same one there")
    return model
