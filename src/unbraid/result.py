"""An untangled chat, and everything that can be made of it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from unbraid.chat import Conversation, Row, conversations
from unbraid.outputs import write_rows


@dataclass(frozen=True, repr=False)
class Result:
    """One row for each message."""

    rows: list[Row]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Result: {len(self):,} messages, {len(self.conversations):,} conversations>"

    @cached_property
    def conversations(self) -> list[Conversation]:
        """Every row in exactly one conversation; a system line stands alone."""
        return conversations(self.rows)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the format that the extension of `path` names."""
        write_rows(self.rows, Path(path))
