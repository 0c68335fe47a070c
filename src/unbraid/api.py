"""The main job, from any source to rows."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from unbraid.chat import Message, Row
from unbraid.linking import link
from unbraid.loading import DEFAULT_MODEL, ModelChoice, load_model
from unbraid.readers import read
from unbraid.result import Result

__all__ = ["DEFAULT_MODEL", "ModelChoice", "linked", "load_model", "split"]


def split(
    source: Any,
    model: ModelChoice = DEFAULT_MODEL,
    *,
    ignore_native: bool = False,
    look_ahead: bool = True,
    **reading: Any,
) -> Result:
    """Find what each message replies to and which conversation it belongs to.

    `source` and any further keywords are those of `read`. `ignore_native` hides the platform's
    own replies and threads from the model. Without `look_ahead`, a link depends on the past alone.
    """
    messages = read(source, **reading)
    rows = link(messages, load_model(model), ignore_native=ignore_native, look_ahead=look_ahead)
    return Result(list(rows))


def linked(
    messages: Iterable[Message], model: ModelChoice = DEFAULT_MODEL, *, ignore_native: bool = False
) -> Iterator[Row]:
    """A stream of rows, in which those that are linked already keep their links."""
    for are_rows, run in groupby(messages, lambda message: isinstance(message, Row)):
        if are_rows:
            yield from run  # type: ignore[misc]
        else:
            yield from link(run, load_model(model), ignore_native=ignore_native)
