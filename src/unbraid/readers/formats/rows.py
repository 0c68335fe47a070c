"""The rows that `split` wrote, as JSON Lines, CSV or Parquet. They come back unchanged."""

from collections.abc import Iterator

from unbraid.chat import ROW_FIELDS, Row
from unbraid.chat.cells import from_cell
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.tabular.layouts import header_of, layout_of, numbered_records, place_of
from unbraid.readers.tabular.records import to_row


def recognises(file: File) -> bool:
    if layout_of(file) == "json" and "conversation_id" in file.json_keys:
        # A question's record holds rows, but is none.
        return file.json_keys >= set(ROW_FIELDS) and "question" not in file.json_keys
    may_be = layout_of(file) == "parquet" or "link_source" in file.head
    return may_be and set(header_of(file, {})) >= set(ROW_FIELDS)


def parse(job: Job) -> Iterator[Row]:
    (file,) = job.files
    is_csv, place = layout_of(file) == "csv", place_of(file, 0).removesuffix("0")
    for number, record in numbered_records(file, {}, verbatim=True):
        cells = {name: from_cell(cell) for name, cell in record.items()} if is_csv else record
        yield to_row(cells, f"{place}{number}")


FORMAT = Format(recognises, parse, is_ordered=True, group_of=lambda file: file)
