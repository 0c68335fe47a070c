"""CSV, JSON, Parquet and xlsx files to records, whatever their columns mean."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

from unbraid.errors import UnbraidError
from unbraid.readers import json_stream, limits
from unbraid.readers.file import File
from unbraid.readers.streams import blaming
from unbraid.readers.tabular.columns import is_chat, match_columns, plain

Numbered = tuple[int, dict[Any, Any]]

_DELIMITERS = ",;\t|"
_LIST_KEYS = (
    "messages",
    "data",
    "items",
    "records",
    "rows",
    "results",
    "comments",
    "chat",
    "conversation",
    "posts",
)
_TITLE_ROWS = 30


def layout_of(file: File) -> str:
    if file.magic.startswith(b"PAR1"):
        return "parquet"
    if file.magic.startswith(b"PK\x03\x04") and (file.named or file.path.suffix.lower() == ".xlsx"):
        return "xlsx"
    return "json" if file.is_json else "csv"


def numbered_records(
    file: File, overrides: Mapping[str, str], verbatim: bool = False
) -> Iterator[Numbered]:
    """Each record, with the number of its line or row. `verbatim` keeps CRs inside CSV cells."""
    match layout_of(file):
        case "json":
            is_message = is_chat(json_stream.first_object(file) or (), overrides)
            keys = () if is_message else _LIST_KEYS
            return enumerate(_by_row(json_stream.records(file, dict[str, Any], *keys)), 1)
        case "parquet":
            return enumerate(_parquet_records(file), 1)
        case "xlsx":
            return _xlsx_records(file, overrides)
        case _:
            return _csv_records(file, overrides, verbatim)


def place_of(file: File, number: int) -> str:
    unit = {"csv": "line", "json": "record"}.get(layout_of(file), "row")
    return f"{file.name}, {unit} {number}"


def header_of(file: File, overrides: Mapping[str, str]) -> Sequence[Any]:
    """The names of the columns, from as little of the file as will tell them."""
    match layout_of(file):
        case "json":
            return list(file.json_keys)
        case "csv":
            return _csv_header(file, overrides)[1]
        case _:
            return next((list(record) for _, record in numbered_records(file, overrides)), [])


def _by_row(records: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Dataframes write JSON by column: `{"text": {"0": "hi"}}` or `{"text": ["hi"]}`."""
    for first in islice(records, 1):
        columns = [
            dict(enumerate(each)) if isinstance(each, list) else each for each in first.values()
        ]
        rows = columns[0].keys() if columns and isinstance(columns[0], dict) else None
        if rows and all(isinstance(each, dict) and each.keys() == rows for each in columns):
            for row in rows:
                yield {name: each[row] for name, each in zip(first, columns, strict=True)}
        else:
            yield first
    yield from records


def _fit(header: Iterable[Any], overrides: Mapping[str, str]) -> int:
    """How much a row looks like a chat's header."""
    mapping = match_columns((cell for cell in header if len(str(cell)) < 100), overrides)
    return len(mapping) + 2 * ("text" in mapping)


def _under_header(
    rows: Iterator[tuple[int, list[Any]]], header: list[Any], file: File
) -> Iterator[Numbered]:
    """Title rows, empty rows and repeats of the header are passed over."""
    for _, row in rows:
        if list(map(plain, row)) == list(map(plain, header)):
            header = row
            break
    names = [cell.strip() if isinstance(cell, str) else cell for cell in header]
    first = {name: at for at, name in reversed(list(enumerate(names)))}
    names = [name if first[name] == at else f"{name} {at}" for at, name in enumerate(names)]
    for number, row in rows:
        if len(row) > len(names) and any(row[len(names) :]):
            raise UnbraidError(
                f"{place_of(file, number)}: has {len(row)} cells under {len(names)} headings; "
                "put quotes around text that holds the separator"
            )
        if row != header and any(str(cell).strip() for cell in row):
            yield number, dict(zip(names, row, strict=False))


def _csv_header(file: File, overrides: Mapping[str, str]) -> tuple[str, list[str]]:
    """The separator and the row, among the first, that make the best header."""
    lines = list(islice(io.StringIO(file.head, newline=None), _TITLE_ROWS))
    candidates = (
        (delimiter, next(csv.reader([line], delimiter=delimiter)))
        for line in lines
        for delimiter in _DELIMITERS
    )
    return max(
        candidates,
        key=lambda found: (_fit(found[1], overrides), min(sum(map(bool, found[1])), 2)),
        default=(",", []),
    )


def _csv_records(file: File, overrides: Mapping[str, str], verbatim: bool) -> Iterator[Numbered]:
    delimiter, header = _csv_header(file, overrides)
    is_padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    dialect = {"delimiter": delimiter, "skipinitialspace": is_padded}
    rows = partial(_csv_rows, file, "" if verbatim else None, dialect)
    quoted = True
    if delimiter == "\t":  # Many programs write these without quoting, and then quotes are text.
        try:
            for _ in rows(quoted):
                pass
        except UnbraidError:
            quoted = False
    return _under_header(rows(quoted), header, file)


def _csv_rows(
    file: File, newline: str | None, dialect: dict[str, Any], quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MESSAGE_BYTES + 1))
    with file.text(newline) as stream:
        reader = csv.reader(
            iter(partial(stream.readline, limits.RECORD_CHARACTERS), ""),
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            strict=True,
            **dialect,
        )
        start = 1
        try:
            for row in reader:
                yield start, row
                start = reader.line_num + 1
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.too_long(place_of(file, start)) from error
            raise UnbraidError(
                f"{place_of(file, start)}: a quoted cell does not end as it should ({error}); "
                "double the quotes inside it, and close it"
            ) from error


def _parquet_records(file: File) -> Iterator[dict[str, Any]]:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    with file.open() as stream, blaming(file.name):
        parquet = ParquetFile(stream)
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        expanded = sum(group.total_byte_size for group in groups)
        limits.check_expansion(expanded, stream.seek(0, io.SEEK_END), file.name)
        for batch in parquet.iter_batches(10_000, use_threads=False):
            columns = [
                column.cast(pa.timestamp("us", column.type.tz), safe=False)
                if pa.types.is_timestamp(column.type)
                else column
                for column in batch.columns
            ]
            yield from pa.table(columns, names=batch.schema.names).to_pylist()


def _xlsx_records(file: File, overrides: Mapping[str, str]) -> Iterator[Numbered]:
    """Every sheet that has a chat's header; if none has, the first, so as to name its columns."""
    from python_calamine import CalamineWorkbook

    with file.open() as stream, blaming(file.name):
        workbook = CalamineWorkbook.from_filelike(stream)
        sheets = [
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in workbook.sheet_names
        ]
        fit = partial(_fit, overrides=overrides)
        headed = [
            (sheet, max(islice(sheet.iter_rows(), _TITLE_ROWS), key=fit))
            for sheet in sheets
            if sheet.height
        ]
        chats = [(sheet, header) for sheet, header in headed if is_chat(header, overrides)]
        for sheet, header in chats or headed[:1]:
            for number, record in _under_header(enumerate(sheet.iter_rows(), 1), header, file):
                # Several sheets are several channels, unless a column says otherwise.
                yield number, record | {"group name": sheet.name} if len(chats) > 1 else record
