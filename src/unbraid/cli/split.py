"""`unbraid split`"""

from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from unbraid.api import split_rows
from unbraid.cli.options import Flag, Inputs, Reading
from unbraid.cli.progress import with_progress
from unbraid.cli.sparing import spare_inputs
from unbraid.errors import UnbraidError
from unbraid.loading import DEFAULT_MODEL
from unbraid.outputs import write_rows
from unbraid.parallel import Job, Workers, write_parts


def split(
    inputs: Inputs,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    model: str = DEFAULT_MODEL,
    ignore_native: Flag = False,
    look_ahead: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    partitioned: Flag = False,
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
    jobs
        How many processes share a large input. By default, one for each core.
    scheduler
        The address of a Dask scheduler whose workers share the input instead.
    partitioned
        Make the output a folder of Parquet files, which workers write themselves where they can.
    """
    spare_inputs(inputs, output)
    options, workers = (reading or Reading()).options(), Workers(jobs, scheduler)
    if not partitioned:
        rows = split_rows(inputs, options, model, workers, ignore_native, look_ahead)
        write_rows(with_progress(rows), output)
    elif output is None or output.suffix.lower() not in ("", ".parquet"):
        raise UnbraidError("--partitioned writes a folder; name it, as in -o rows.parquet")
    else:
        job = Job.of(model, options, ignore_native, look_ahead)
        write_parts(inputs, job, workers, output, partial(with_progress, unit="parts"))
