"""The main job, from any source to rows."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import Any

from unbraid.chat import Message, Row
from unbraid.errors import needs_extra
from unbraid.linking import Model, ModelFolder, link
from unbraid.linking.folder import SHIPPED
from unbraid.readers import read
from unbraid.result import Result

DEFAULT_MODEL = "fast"
ModelChoice = str | os.PathLike[str] | Model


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


def load_model(model: ModelChoice = DEFAULT_MODEL) -> Model:
    """A shipped model by its name, or a folder that `unbraid train` wrote."""
    if isinstance(model, Model):
        return model
    is_shipped = isinstance(model, str) and model.isalpha() and (SHIPPED / model).is_dir()
    return _load_once(model) if is_shipped else _load(model)


def _load(name_or_path: str | os.PathLike[str]) -> Model:
    folder = ModelFolder(name_or_path)
    if folder.is_exported:
        return folder.exported_model()
    with needs_extra("train"):
        from unbraid.training.storage import runnable_model
    return runnable_model(folder)


_load_once = cache(_load)
