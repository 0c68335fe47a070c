"""What requests and answers hold, and the same in OpenAPI's terms."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, get_type_hints

import msgspec
from msgspec import Meta, Struct

from unbraid import chat
from unbraid.errors import UnbraidError

_REFERENCE = "#/components/schemas/{name}"
_Id = str | int | None
_Stamp = (
    Annotated[datetime, Meta(extra_json_schema={"format": "date-time"})]
    | Annotated[float, Meta(ge=0, le=1e19, description="Since 1970, in seconds or milliseconds.")]
    | None
)


class Message(Struct):
    """A message, with the fields of a line of JSON Lines input."""

    text: str
    channel: str = ""
    id: _Id = None
    author: str | None = None
    time: _Stamp = None
    kind: chat.Kind = "message"
    reply_to: _Id = None
    thread: _Id = None


class Messages(Struct):
    messages: list[Message]


Row = msgspec.defstruct(
    "Row",
    [
        (name, str | None if name == "time" else hint)
        for name, hint in get_type_hints(chat.Row).items()
        if name in chat.ROW_FIELDS
    ],
)


class Rows(Struct):
    """One row for each message, and what reading them had to say."""

    rows: list[Row]  # type: ignore[valid-type]
    notices: list[str]


class Viewer(Struct):
    """The page that `unbraid split -o chat.html` writes."""

    html: str
    notices: list[str]


class Conversation(Struct):
    channel: str
    id: str
    rows: list[Row]  # type: ignore[valid-type]


class Health(Struct):
    status: str
    live_channels: int


class Problem(Struct):
    """One line with the cause and the remedy."""

    detail: str


def checked_json(body: bytes, kind: type[Struct]) -> Any:
    """The plain JSON, so that readers see every field, once it is known to fit `kind`."""
    try:
        content = msgspec.json.decode(body)
        msgspec.convert(content, kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UnbraidError(f"the request's body: {error}; see /openapi.json") from error
    return content


def schemas() -> Mapping[str, Any]:
    kinds = [Messages, Rows, Viewer, Conversation, Health, Problem]
    return msgspec.json.schema_components(kinds, ref_template=_REFERENCE)[1]


def described(answer: type | None, takes: type | None = None) -> dict[str, Any]:
    """A route's keywords that tell OpenAPI of its bodies, which FastAPI does not parse."""
    responses = {"4XX": _content(Problem), "503": _content(Problem)}
    return {
        "responses": responses | ({"200": _content(answer)} if answer else {}),
        "openapi_extra": {"requestBody": {"required": True, **_content(takes)}} if takes else None,
    }


def _content(kind: type) -> dict[str, Any]:
    if kind is bytes:
        media, schema = "application/octet-stream", {"type": "string", "format": "binary"}
    else:
        media, schema = "application/json", {"$ref": _REFERENCE.format(name=kind.__name__)}
    return {"content": {media: {"schema": schema}}}
