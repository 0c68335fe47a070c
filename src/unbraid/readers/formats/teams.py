"""Microsoft Teams: Graph's chatMessage objects, in pages or in a bare list."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct, convert, field

from unbraid.chat import Message
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.json_stream import records
from unbraid.readers.markup import from_html

_EMOJI = re.compile(r'<(?:custom)?emoji\b[^<>]*?\balt="([^"<>]*)"[^<>]*>')
_AT = re.compile(r'((?<=</at>)(?: |&nbsp;)|)<at id="(\d{1,9})">')


class _Identity(Struct, gc=False, rename="camel"):
    id: str | None = None
    display_name: str | None = None


class _Who(Struct, gc=False):
    user: _Identity | None = None
    application: _Identity | None = None


class _Body(Struct, gc=False, rename="camel"):
    content_type: str | int | None = None  # .NET's clients write 1 for html.
    content: str | None = None


class _Attachment(Struct, gc=False, rename="camel"):
    id: str | None = None
    content_type: str | None = None


class _Mention(Struct, gc=False):
    id: int | None = None
    mentioned: _Who | None = None


class _Channel(Struct, gc=False, rename="camel"):
    channel_id: str | None = None


class _Post(Struct, gc=False, rename="camel"):
    id: str | None = None
    created_date_time: datetime | None = None
    deleted_date_time: str | None = None
    message_type: str | int | None = None
    event_detail: Any = None
    chat_id: str | None = None
    channel_identity: _Channel | None = None
    reply_to_id: str | None = None
    sender: _Who | None = field(name="from", default=None)
    subject: str | None = None
    body: _Body | None = None
    attachments: list[_Attachment] | None = None
    mentions: list[_Mention] | None = None
    replies: "list[_Post] | None" = None
    value: "list[_Post] | None" = None  # In a list of pages.


def recognises(file: File) -> bool:
    return {key.lower() for key in file.json_keys} >= {"createddatetime", "body", "from"}


def parse(job: Job) -> Iterator[Message]:
    for file in job:
        posts: Iterable[_Post] = records(file, _Post, "value")
        if "Body" in file.json_keys:
            found = records(file, dict[str, Any], "value", "Value")
            posts = (convert(_uncapitalised(post), _Post, strict=False) for post in found)
        yield from _messages(posts, file.stem, None, job)


def _uncapitalised(value: Any) -> Any:
    if isinstance(value, dict):
        return {key[:1].lower() + key[1:]: _uncapitalised(inner) for key, inner in value.items()}
    return list(map(_uncapitalised, value)) if isinstance(value, list) else value


def _messages(
    posts: Iterable[_Post], default: str, root: str | None, job: Job
) -> Iterator[Message]:
    for post in posts:
        channel = post.channel_identity and post.channel_identity.channel_id
        channel = channel or post.chat_id or default
        if post.id and post.body and not post.deleted_date_time:
            yield _message(post, post.id, post.body, channel, post.reply_to_id or root)
        elif post.value is None:
            job.skipped["deleted" if post.deleted_date_time else "unknown"] += 1
        if inner := post.replies or post.value:
            yield from _messages(inner, channel, post.id, job)


def _message(post: _Post, id: str, body: _Body, channel: str, thread: str | None) -> Message:
    message = Message(channel, id, None, post.created_date_time, body.content or "", thread=thread)
    if post.sender and (identity := post.sender.user or post.sender.application):
        message.author, message.author_id = identity.display_name or identity.id, identity.id
        message.kind = "message" if post.sender.user else "bot"
    is_speech = post.message_type in ("message", "Message", 0, None) and not post.event_detail
    if not is_speech or message.text == "<systemEventMessage/>":
        message.kind = "system"
    for attachment in post.attachments or ():
        if attachment.content_type == "messageReference":
            message.reply_to = attachment.id
    if body.content_type in ("html", "Html", 1):
        message.text, message.mentions = _plain(message.text, post.mentions or [])
    if post.subject:
        message.text = f"{post.subject}\n{message.text}".strip()
    return message


def _plain(markup: str, listed: list[_Mention]) -> tuple[str, tuple[str, ...]]:
    people = {
        each.id: each.mentioned.user.id for each in listed if each.mentioned and each.mentioned.user
    }
    mentions: list[str] = []

    def at_sign(match: re.Match[str]) -> str:
        person = people.get(int(match[2]))
        if match[1] and mentions[-1:] == [person]:  # Each word of a name has its own tag.
            return match[1]
        mentions.extend(filter(None, [person]))
        return f"{match[1]}@"

    if "<at " in markup:
        markup = _AT.sub(at_sign, markup)
    return from_html(_EMOJI.sub(r"\1", markup) if "emoji" in markup else markup), tuple(mentions)


FORMAT = Format(recognises, parse)
