"""Twitch, as TwitchDownloader writes a video's chat."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec import Struct, convert, field

from unbraid.chat import Message
from unbraid.readers.format import Format, Job
from unbraid.readers.json_stream import lists

_MISLABELLED_SECONDS = 600  # More than any lag, and less than any zone's offset.
_NOTICE = re.compile(
    r" (subscribed (with|at) (Twitch )?(Prime|Tier \d)\.?( They've subscribed for [^!]*!)?"
    r"|watched \d+ consecutive streams[^!]*!"
    r"|(is gifting|gifted a|is continuing the Gift|is paying forward|converted from a) .*)"
)
_RAID = re.compile(r"\d+ raiders from \S+ have joined!\s*")
_MENTION = re.compile(r"@(\w+)")


class _Streamer(Struct):
    name: str | None = None


class _Video(Struct):
    created_at: datetime | None = None


class _Header(Struct):
    streamer: _Streamer | None = None
    video: _Video | None = None


class _Commenter(Struct, gc=False):
    id: str | int | None = field(name="_id", default=None)
    name: str | None = None
    display_name: str | None = None


class _NoticeParameters(Struct, gc=False):
    msg_id: str | None = None


class _Body(Struct, gc=False):
    body: str | None = None
    user_notice_params: _NoticeParameters | None = None


class _Comment(Struct, gc=False):
    message: _Body
    id: str | None = field(name="_id", default=None)
    created_at: datetime | None = None
    content_offset_seconds: float = 0
    commenter: _Commenter | None = None


def parse(job: Job) -> Iterator[Message]:
    people: dict[str, str] = {}  # By login and by display name, as either may be mentioned.
    for file in job:
        for found, comments in lists(file, _Comment, "comments"):
            header = convert(found, _Header)
            channel = (header.streamer and header.streamer.name) or file.stem
            start = header.video.created_at if header.video else None
            start = start if start and start.year > 1 else None  # .NET's way to say none.
            for number, comment in enumerate(comments):
                message = _message(comment, channel, comment.id or str(number), start)
                if (who := comment.commenter) and message.author_id:
                    for name in filter(None, (who.name, who.display_name)):
                        people[name.casefold()] = message.author_id
                if "@" in message.text:
                    names = _MENTION.findall(message.text.casefold())
                    message.mentions = tuple(people[name] for name in names if name in people)
                yield message


def _message(comment: _Comment, channel: str, id: str, start: datetime | None) -> Message:
    message = Message(channel, id, None, comment.created_at, comment.message.body or "")
    if start:
        by_offset = start + timedelta(0, comment.content_offset_seconds)
        if (
            not message.time
            or abs(message.seconds - Message(time=by_offset).seconds) > _MISLABELLED_SECONDS
        ):
            message.time = by_offset
    elif not message.time:
        message.clock = comment.content_offset_seconds
    if who := comment.commenter:
        message.author = who.display_name or who.name
        message.author_id = str(who.id) if who.id else who.name
    text, name = message.text, message.author or ""
    parameters = comment.message.user_notice_params
    if text[: len(name)].casefold() == name.casefold() and (
        notice := _NOTICE.match(text, len(name))
    ):
        if own_words := text[notice.end() :].strip():
            message.text = own_words
        else:
            message.kind = "system"
    elif _RAID.fullmatch(text) or (parameters and "gift" in (parameters.msg_id or "")):
        message.kind = "system"
    return message


FORMAT = Format(
    lambda file: (
        "comments" in file.json_keys
        and not file.json_keys.isdisjoint(("content_offset_seconds", "streamer"))
    ),
    parse,
)
