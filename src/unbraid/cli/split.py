"""`unbraid split`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from unbraid.api import DEFAULT_MODEL, load_model
from unbraid.cli.options import Inputs, Reading
from unbraid.cli.progress import with_progress
from unbraid.linking import link
from unbraid.outputs import write_rows


def split(
    inputs: Inputs,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    model: str = DEFAULT_MODEL,
    ignore_native: Annotated[bool, Parameter(negative="")] = False,
    look_ahead: bool = True,
    reading: Reading | None = None,
) -> None:
    """Find what each message replies to and which conversation it belongs to.

    Parameters
    ----------
    output
        A .jsonl, .csv, .parquet or .html file. By default, standard output.
    model
        A shipped model's name, or a model's folder.
    ignore_native
        Hide the platform's own replies and threads from the model.
    look_ahead
        Let later messages inform a link. Without it, links are those of live use.
    """
    messages = (reading or Reading()).read(inputs)
    rows = link(messages, load_model(model), ignore_native=ignore_native, look_ahead=look_ahead)
    write_rows(with_progress(rows), output)
