"""Any table of messages, with columns that have the usual names or that the user maps."""

import logging
from collections.abc import Callable, Iterator
from itertools import count

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.readers.daily_logs import LogPath, log_of
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.options import Options
from unbraid.readers.tabular.columns import is_chat, match_columns
from unbraid.readers.tabular.layouts import header_of, layout_of, numbered_records, place_of
from unbraid.readers.tabular.records import Record, Table

logger = logging.getLogger(__name__)


def holds_chat(file: File, options: Options) -> bool:
    """A file that was named need only be a table: reading it will say what it lacks."""
    if file.named and layout_of(file) != "csv":
        return True
    header = header_of(file, options.columns)
    if file.named and file.path.suffix.lower() in (".csv", ".tsv"):
        return "".join(header).isprintable()
    if file.named and sum(map(bool, header)) > 1:
        return "text" in match_columns(header, options.columns)
    return is_chat(header, options.columns)


def parse(job: Job) -> Iterator[Message]:
    numbers = count()
    reported = set()
    for file in job:
        channel = job.channels.of(log_of(file), LogPath.of(file).channel)
        table = table_of(file, channel, job.options)
        yield from messages_of(job, table, lambda line: next(numbers))
        if (columns := table.describe_columns()) and columns not in reported:
            reported.add(columns)
            logger.info("%s: columns read as %s", file.name, columns)


def table_of(file: File, channel: str, options: Options) -> Table:
    def records() -> Iterator[Record]:
        return (record for _, record in numbered_records(file, options.columns))

    return Table(file.name, options, channel, records, layout_of(file) in ("csv", "xlsx"))


def messages_of(job: Job, table: Table, id_at: Callable[[int], object]) -> Iterator[Message]:
    """Of the current file. `id_at` makes an id from a line or row, for a record with none."""
    for number, record in numbered_records(job.current, table.overrides):
        try:
            message = table.message(record, id_at(number))
        except ValueError as error:
            raise UnbraidError(f"{place_of(job.current, number)}: {error}") from error
        if table.is_filler(record, message):
            job.skipped["without text, author or time"] += 1
        else:
            yield message
    table.check_columns()


FORMAT = Format(lambda file: holds_chat(file, Options()), parse)
