"""`unbraid read`"""

from dataclasses import replace

from unbraid.chat import MESSAGE_FIELDS, Message, Row
from unbraid.cli.options import Inputs, JsonlOutput, Reading
from unbraid.cli.progress import with_progress
from unbraid.cli.sparing import spare_inputs
from unbraid.outputs import write_records
from unbraid.readers import read_with


def read(
    inputs: Inputs,
    /,
    *,
    output: JsonlOutput = None,
    reading: Reading | None = None,
) -> None:
    """Write the messages of any chat as JSON Lines, without linking them."""
    spare_inputs(inputs, output)
    options = replace((reading or Reading()).options(), topics_apart=False)
    write_records(with_progress(map(_unlinked, read_with(inputs, options))), output)


def _unlinked(message: Message) -> Message:
    if isinstance(message, Row):
        return Message(*(message[field] for field in MESSAGE_FIELDS))
    return message
