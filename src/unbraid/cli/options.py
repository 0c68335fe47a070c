"""The arguments and flags that several commands share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.readers import DateOrder, Options, read_with

Inputs = Annotated[
    list[Path],
    Parameter(
        help="Files, folders or archives, or - for standard input.",
        negative_iterable=(),
    ),
]
Flag = Annotated[bool, Parameter(negative="")]
JsonlOutput = Annotated[
    Path | None, Parameter(alias="-o", help="A .jsonl file. By default, standard output.")
]
Folder = Annotated[Path, Parameter(alias="-o")]


@Parameter(name="*", group="Reading")
@dataclass(frozen=True)
class Reading:
    """How to read the inputs, where their content does not say."""

    format: str | None = None
    """The inputs' format, such as irc, slack or table. Recognised by content if not given."""
    map: Annotated[tuple[str, ...], Parameter(negative_iterable=(), show_default=False)] = ()
    """A table's column for one of our fields, as in author=nick. May be repeated."""
    date_order: DateOrder | None = None
    """The order of day, month and year in a date such as 03/04/05."""

    def read(self, inputs: Sequence[Path]) -> Iterator[Message]:
        return read_with(inputs, self.options())

    def options(self) -> Options:
        columns = {}
        for pair in self.map:
            field, equals, column = pair.partition("=")
            if not equals:
                raise UnbraidError(f"--map {pair}: has no =; write it as in --map author=nick")
            columns[field.strip()] = column.strip()
        return Options(self.format, columns, self.date_order)
