"""The main job, from any source to rows."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from unbraid.chat import Message, Row
from unbraid.errors import UnbraidError
from unbraid.linking import Model, link
from unbraid.loading import DEFAULT_MODEL, ModelChoice, load_model
from unbraid.parallel import Job, Workers, link_in_parallel
from unbraid.readers import DateOrder, Options, Source, read_with
from unbraid.result import Result


def split(
    source: Source,
    model: ModelChoice = DEFAULT_MODEL,
    *,
    ignore_native: bool = False,
    look_ahead: bool = True,
    jobs: int | None = 1,
    scheduler: str | None = None,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
) -> Result:
    """Find what each message replies to and which conversation it belongs to.

    `source`, `format`, `columns` and `date_order` are those of `read`. `ignore_native` hides the
    platform's own replies and threads from the model. Without `look_ahead`, a link depends on the
    past alone. `jobs` processes (None: one for each core) share a large input, or else the workers
    of a Dask `scheduler` do. A script that sets `jobs` needs an `if __name__ == "__main__":`.
    """
    options, workers = Options(format, columns or {}, date_order), Workers(jobs, scheduler)
    return Result(list(split_rows(source, options, model, workers, ignore_native, look_ahead)))


def split_rows(
    source: Source,
    options: Options,
    model: ModelChoice,
    workers: Workers,
    ignore_native: bool = False,
    look_ahead: bool = True,
) -> Iterator[Row]:
    """The rows of `split` as a stream, in bounded memory."""
    if workers.is_alone:
        messages = read_with(source, options)
        return link(messages, load_model(model), ignore_native=ignore_native, look_ahead=look_ahead)
    if isinstance(model, Model):
        raise UnbraidError("workers cannot share a loaded model; give its name or folder")
    return link_in_parallel(source, Job.of(model, options, ignore_native, look_ahead), workers)


def linked(
    messages: Iterable[Message], model: ModelChoice = DEFAULT_MODEL, *, ignore_native: bool = False
) -> Iterator[Row]:
    """A stream of rows, in which those that are linked already keep their links."""
    for are_rows, run in groupby(messages, lambda message: isinstance(message, Row)):
        if are_rows:
            yield from run  # type: ignore[misc]
        else:
            yield from link(run, load_model(model), ignore_native=ignore_native)
