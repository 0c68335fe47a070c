"""Any source to its messages."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, TypeGuard

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.readers.containers import Place
from unbraid.readers.format import UniqueNames
from unbraid.readers.groups import groups_in
from unbraid.readers.memory import from_frame, from_memory, is_frame
from unbraid.readers.options import DateOrder, Options

Source = Place | Iterable[Place] | Iterable[Message | Mapping[str, Any]] | Any
"""One or more paths or binary files, messages or dicts, or a pandas, Polars or Arrow frame."""


def read(
    source: Source,
    *,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
) -> Iterator[Message]:
    """The messages of `source`: one channel after another, each in order, with unique ids.

    `format` overrides recognition, `columns` names a table's columns as in `{"author": "nick"}`,
    and `date_order` settles dates such as 03/04/05. Rows that `split` wrote come back as `Row`s.
    """
    return read_with(source, Options(format, columns or {}, date_order))


def read_with(source: Source, options: Options) -> Iterator[Message]:
    """As `read`, with its settings in one value."""
    if is_frame(source):
        return from_frame(source, options)
    if _is_place(source):
        return _from_places([source], options)
    if not isinstance(source, Iterable) or isinstance(source, Mapping | bytes):
        raise UnbraidError(
            f"cannot read a {type(source).__name__}; give a path, a binary file, a dataframe, "
            "or a list of dicts or messages"
        )
    items = iter(source)
    for first in items:
        if _is_place(first):
            return _from_places([first, *items], options)
        return from_memory(chain([first], items), options)
    return iter(())


def _is_place(source: object) -> TypeGuard[Place]:
    return isinstance(source, str | os.PathLike) or hasattr(source, "read")


def _from_places(places: list[Place], options: Options) -> Iterator[Message]:
    channels = UniqueNames()  # Unrelated groups may use one name.
    with groups_in(places, options) as groups:
        channel, is_empty = "", True
        for group in groups:
            own_name = None
            for message in group.read(options):
                if message.channel != own_name:
                    own_name, is_empty = message.channel, False
                    channel = channels.of((id(group), own_name), own_name)
                message.channel = channel
                yield message
        if is_empty:
            raise UnbraidError(
                f"{groups[0].files[0].name}: holds no messages, read as {groups[0].format}; "
                "export the chat again, or name another format with --format"
            )
