"""`unbraid read`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from unbraid.chat import MESSAGE_FIELDS, Message, Row
from unbraid.cli.options import Inputs, Reading
from unbraid.cli.progress import with_progress
from unbraid.outputs.targets import write_records
from unbraid.readers import read_with


def read(
    inputs: Inputs,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    reading: Reading | None = None,
) -> None:
    """Write the messages of any chat as JSON Lines, without linking them.

    Parameters
    ----------
    output
        A .jsonl file to write, in place of standard output.
    """
    options = replace((reading or Reading()).options(), topics_apart=False)
    write_records(with_progress(map(_unlinked, read_with(inputs, options))), output)


def _unlinked(message: Message) -> Message:
    if isinstance(message, Row):
        return Message(*(message[field] for field in MESSAGE_FIELDS))
    return message
