"""Rows as a table: CSV, Parquet, or Arrow on the way to a dataframe."""

import csv
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from unbraid.chat import ROW_FIELDS, Row
from unbraid.chat.cells import to_cell
from unbraid.outputs.batches import batches

if TYPE_CHECKING:
    import pyarrow

_ROW_GROUP = 65_536


def write_csv(rows: Iterable[Row], path: Path) -> None:
    """CSV with no live formula, and the byte order mark that tells a spreadsheet it is UTF-8."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(ROW_FIELDS)
        for batch in batches(rows):
            cells = (
                column if name == "confidence" else map(to_cell, column)
                for name, column in _columns(batch).items()
            )
            writer.writerows(zip(*cells, strict=True))


def write_parquet(rows: Iterable[Row], path: Path) -> None:
    from pyarrow.parquet import ParquetWriter

    with ParquetWriter(path, to_arrow([]).schema, compression="zstd") as writer:
        for batch in batches(rows, _ROW_GROUP):
            writer.write_table(to_arrow(batch))


def to_arrow(rows: Sequence[Row]) -> "pyarrow.Table":
    """Every column is text but `confidence`: no timestamp type holds each row's own offset."""
    import pyarrow as pa

    types = {name: pa.float64() if name == "confidence" else pa.string() for name in ROW_FIELDS}
    return pa.table(_columns(rows), schema=pa.schema(types))


def _columns(rows: Sequence[Row]) -> dict[str, list[Any]]:
    columns = {name: list(map(attrgetter(name), rows)) for name in ROW_FIELDS}
    columns["time"] = msgspec.to_builtins(columns["time"])
    return columns
