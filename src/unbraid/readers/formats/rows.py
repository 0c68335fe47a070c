"""The rows that `split` wrote, as JSON Lines, CSV or Parquet. They come back unchanged."""

from collections.abc import Iterator
from itertools import islice

from unbraid.chat import Row
from unbraid.chat.cells import from_cell
from unbraid.errors import UnbraidError
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.tabular.layouts import layout_of, numbered_records, place_of
from unbraid.readers.tabular.records import is_row, to_row


def recognises(file: File) -> bool:
    # The first row's text may be longer than the head, and hide the last fields.
    may_be = "link_source" in file.head or file.head.startswith('{"channel":')
    if not may_be and layout_of(file) != "parquet":
        return False
    try:
        return any(is_row(record) for _, record in islice(numbered_records(file, {}), 1))
    except UnbraidError:  # For the file's own format to report.
        return False


def parse(job: Job) -> Iterator[Row]:
    (file,) = job.files
    is_csv, place = layout_of(file) == "csv", place_of(file, 0).removesuffix("0")
    for number, record in numbered_records(file, {}, verbatim=True):
        cells = {name: from_cell(cell) for name, cell in record.items()} if is_csv else record
        yield to_row(cells, f"{place}{number}")


FORMAT = Format(recognises, parse, is_ordered=True, group_of=lambda file: file)
