"""Discord, as DiscordChatExporter writes JSON: one channel or thread to a file, or part of one."""

import re
from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct, convert

from unbraid.chat import Kind, Message
from unbraid.readers.format import Format, Job
from unbraid.readers.json_stream import lists
from unbraid.readers.markup import mentioned_in

_SPEECH = {"Default", "Reply", "0", "19", "20", "23", "ChatInputCommand", "ContextMenuCommand"}
_THREAD_STUBS = ("21", "ThreadStarterMessage")
_RAW_MENTION = re.compile(r"<@!?(\d+)>")


class _Channel(Struct):
    id: str | int = ""
    name: str | None = None
    type: str | int = ""


class _User(Struct, gc=False, rename="camel"):
    id: str | int = ""
    name: str = ""
    nickname: str | None = None
    is_bot: bool = False


class _Reference(Struct, gc=False, rename="camel"):
    message_id: str | int | None = None
    channel_id: str | int | None = None
    type: str | int | None = None


class _Forwarded(Struct, gc=False):
    content: str | None = None


class _Post(Struct, gc=False, rename="camel"):
    id: str | int
    timestamp: datetime
    author: _User
    type: str | int = "Default"
    content: str | None = None
    mentions: list[_User] | None = None
    reference: _Reference | None = None
    forwarded_message: _Forwarded | None = None


def parse(job: Job) -> Iterator[Message]:
    for file in job:
        for header, posts in lists(file, _Post, "messages"):
            channel = convert(header.get("channel", {}), _Channel)
            name = job.channels.of(channel.id or file, channel.name or file.stem)
            thread = str(channel.id) if "Thread" in str(channel.type) else None
            for post in posts:
                if str(post.type) in _THREAD_STUBS:
                    job.skipped["thread stubs"] += 1
                    continue
                author = post.author
                kind: Kind = "bot" if author.is_bot else "message"
                text, mentions = _text(post)
                is_speech = str(post.type) in _SPEECH
                yield Message(
                    channel=name,
                    id=str(post.id),
                    author=author.nickname or author.name or str(author.id) or None,
                    time=post.timestamp,
                    text=text,
                    kind=kind if is_speech else "system",
                    reply_to=_answered(post.reference, channel) if is_speech else None,
                    thread=thread,
                    author_id=str(author.id) or None,
                    mentions=mentions,
                )


def _answered(reference: _Reference | None, channel: _Channel) -> str | None:
    if not reference or not reference.message_id or reference.type in ("Forward", 1):
        return None
    is_elsewhere = channel.id and str(reference.channel_id or channel.id) != str(channel.id)
    return None if is_elsewhere else str(reference.message_id)


def _text(post: _Post) -> tuple[str, tuple[str, ...]]:
    text = post.content or (post.forwarded_message and post.forwarded_message.content) or ""
    if "@" not in text or not post.mentions:
        return text, ()
    names = {str(user.id): f"@{user.nickname or user.name}" for user in post.mentions}
    text = _RAW_MENTION.sub(lambda match: names.get(match[1], match[0]), text)
    return text, mentioned_in(text, names.items())


FORMAT = Format(
    lambda file: file.head[0] == "{" and file.json_keys >= {"guild", "channel", "messages"}, parse
)
