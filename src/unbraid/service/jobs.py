"""Whole chats, untangled in worker processes so that the service goes on answering."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import PureWindowsPath
from typing import Literal

import msgspec

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.linking import link
from unbraid.loading import load_model
from unbraid.notices import collected_notices
from unbraid.outputs import render_html
from unbraid.outputs.records import written
from unbraid.readers import DateOrder, read
from unbraid.service.bodies import Messages, Rows, Viewer, checked_json

MESSAGES, CHARACTERS = 1_000_000, 200_000_000  # The most in one job, whose rows stay in memory.

_load_once = cache(load_model)  # A worker process takes job after job.


@dataclass(frozen=True)
class Export:
    """The query's parameters that say how to read an upload."""

    name: str = "upload"
    format: str = ""
    date_order: DateOrder | Literal[""] = ""

    def read(self, body: bytes) -> Iterator[Message]:
        upload = io.BytesIO(body)
        upload.name = PureWindowsPath(self.name).name  # Without folders, in either spelling.
        return read(upload, format=self.format or None, date_order=self.date_order or None)


@dataclass(frozen=True)
class Linking:
    """The query's parameters that say how to link."""

    ignore_native: bool = False
    look_ahead: bool = True


@dataclass(frozen=True)
class Job:
    read: Callable[[bytes], Iterable[Message]]
    model: str
    linking: Linking
    for_viewer: bool = False

    def answer(self, body: bytes) -> bytes:
        with collected_notices() as notices:
            messages = list(_within_limits(self.read(body)))
        rows = link(messages, _load_once(self.model), **asdict(self.linking))
        if self.for_viewer:
            return msgspec.json.encode(Viewer(render_html(rows), notices))
        return msgspec.json.encode(Rows(list(map(written, rows)), notices))


def read_list(body: bytes) -> Iterator[Message]:
    return read(checked_json(body, Messages)["messages"])


def _within_limits(messages: Iterable[Message]) -> Iterator[Message]:
    characters = 0
    for count, message in enumerate(messages, 1):
        characters += len(message.text)
        if count > MESSAGES or characters > CHARACTERS:
            raise UnbraidError(
                f"the chat is over the service's limit of {MESSAGES:,} messages or "
                f"{CHARACTERS:,} characters; use `unbraid split`"
            )
        yield message
