"""Where an output goes: standard output, or a file in the format that its extension names.

A target that cannot be used is refused before the first record is drawn.
"""

import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from unbraid.chat import Row
from unbraid.errors import UnbraidError
from unbraid.files import replacing
from unbraid.outputs.convokit import is_corpus, write_convokit
from unbraid.outputs.jsonl import write_jsonl
from unbraid.outputs.tables import write_csv, write_parquet
from unbraid.outputs.terminal import write_terminal
from unbraid.outputs.viewer import write_html

T = TypeVar("T")
Writer = Callable[[Iterable[T], Path], None]


def _write_jsonl_file(records: Iterable[object], path: Path) -> None:
    with path.open("wb") as file:
        write_jsonl(records, file)


_ROW_WRITERS: dict[str, Writer[Row]] = {
    ".jsonl": _write_jsonl_file,
    ".csv": write_csv,
    ".parquet": write_parquet,
    ".html": write_html,
    ".convokit": write_convokit,
}


def write_rows(rows: Iterable[Row], target: Path | None) -> None:
    """Write to `target`, or else coloured conversations to a terminal and JSON Lines to a pipe."""
    if target is None and sys.stdout.isatty():
        write_terminal(rows, sys.stdout)
    else:
        _write(rows, target, _ROW_WRITERS)


def write_records(records: Iterable[object], target: Path | None) -> None:
    """Write JSON Lines to `target`, or else to standard output."""
    _write(records, target, {".jsonl": _write_jsonl_file})


def _write(records: Iterable[T], target: Path | None, writers: Mapping[str, Writer[T]]) -> None:
    if target is None or target == Path("-"):
        write_jsonl(records, sys.stdout.buffer)
        return
    writer = writers.get(target.suffix.lower())
    if writer is None:
        raise UnbraidError(
            f"{target}: the extension names no output format; use {', '.join(writers)}"
        )
    replaceable = is_corpus(target) if writer is write_convokit else not target.is_dir()
    if target.exists() and not replaceable:
        raise UnbraidError(f"{target}: something else is already there; choose another path")
    with replacing(target) as draft:
        writer(records, draft)
