"""Which column of a table holds which of our fields."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from unbraid.errors import UnbraidError

# Likeliest first, without case or punctuation.
USUAL_NAMES = {
    "text": "text content body message msg messagetext messagebody messagecontent bodycontent "
    "comment commenttext utterance chat line",
    "author": "author authorname displayname sendername senderfullname username user sender from "
    "fromname speaker nick nickname authorusername screenname creator name who person",
    "author_id": "authorid userid senderid fromid speakerid",
    "time": "timestamp datetime ts createdat created sentat datesent time sent postedat "
    "createddatetime createddate createdutc createdtime timestampms epoch unixtime when date",
    "date": "date day",
    "id": "id messageid msgid commentid utteranceid postid eventid uuid",
    "reply_to": "replyto replytoid replytomessageid replytomsgid inreplyto inreplytoid parentid "
    "parent parentmessageid referenceid reference messagereference",
    "thread": "thread threadid threadts rootid root",
    "channel": "channel channelname channelid room roomname roomid chatname chatid group "
    "groupname stream subreddit conversationid",
    "kind": "kind type messagetype",
}
_USUAL_NAMES = {field: names.split() for field, names in USUAL_NAMES.items()}


def match_columns(columns: Iterable[Any], overrides: Mapping[str, str]) -> dict[str, Any]:
    """The column for each field that has one. An override that names no column unsets a field."""
    free = {plain(column): column for column in reversed(list(columns)) if column is not None}
    chosen = {field_of(field): plain(column) for field, column in overrides.items()}
    mapping = {field: free[name] for field, name in chosen.items() if name and name in free}
    for name in chosen.values():
        free.pop(name, None)
    for field, names in _USUAL_NAMES.items():
        if field not in chosen and (usual := next(filter(free.__contains__, names), None)):
            mapping[field] = free.pop(usual)
    return mapping


def is_chat(columns: Iterable[Any], overrides: Mapping[str, str]) -> bool:
    """Whether these columns hold text, and say who wrote it or when."""
    fields = match_columns(columns, overrides).keys()
    return "text" in fields and not fields.isdisjoint(("author", "author_id", "time"))


def field_of(name: str) -> str:
    """Our field, as the user named it in an override."""
    for field, names in reversed(_USUAL_NAMES.items()):  # So that `date` is the date.
        if plain(name) in names:
            return field
    raise UnbraidError(f"{name}: is not a field to map; use one of {', '.join(USUAL_NAMES)}")


@lru_cache(maxsize=4096, typed=True)
def plain(column: Any) -> str:
    """`Created At (UTC)` as `createdat`."""
    return re.sub(r"(?<=.)\([^()]*\)\s*$|[\W_]", "", str(column)).casefold()
