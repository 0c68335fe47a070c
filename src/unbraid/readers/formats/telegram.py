"""Telegram Desktop's result.json: one chat or a whole account, with or without forum topics."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct, field

from unbraid.chat import Message
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job, UniqueNames, in_topic
from unbraid.readers.json_stream import lists
from unbraid.readers.stamps import from_epoch


class _Entity(Struct, gc=False):
    text: str = ""
    user_id: int | None = None


class _Post(Struct, gc=False):
    id: int | None = None
    type: str = "message"
    date: datetime | None = None
    date_unixtime: int | None = None
    sender: str | None = field(name="from", default=None)
    from_id: str | int | None = None
    actor: str | None = None
    actor_id: str | int | None = None
    action: str | None = None
    title: str | None = None
    text: str | list[str | _Entity] | None = None
    reply_to_message_id: int | None = None
    reply_to_peer_id: str | int | None = None


def recognises(file: File) -> bool:
    keys = file.json_keys
    is_account = "about" in keys and not keys.isdisjoint(("personal_information", "contacts"))
    has_posts = "type" in keys and not keys.isdisjoint(("date_unixtime", "from_id", "actor_id"))
    return file.head[0] == "{" and (is_account or ("messages" in keys and has_posts))


def parse(job: Job) -> Iterator[Message]:
    for file in job:
        for number, (chat, posts) in enumerate(lists(file, _Post, "messages")):
            chat_id = str(chat.get("id") or "")
            name = str(chat.get("name") or chat_id or file.stem)
            yield from _chat(posts, job.channels.of(chat_id or (file, number), name), chat_id, job)


def _chat(posts: Iterator[_Post], channel: str, chat_id: str, job: Job) -> Iterator[Message]:
    labels = UniqueNames()
    topics: dict[int, str] = {}  # By message, since a reply names only its parent.
    services: set[int] = set()
    for number, post in enumerate(posts):
        if post.type not in ("message", "service"):
            job.skipped[post.type] += 1
            continue
        id = number if post.id is None else post.id
        parent = post.reply_to_message_id
        if post.reply_to_peer_id and _digits(post.reply_to_peer_id) != chat_id:
            parent = None
        if post.type == "service":
            services.add(id)
        if post.action == "topic_created":
            topics[id] = labels.of(id, post.title or str(id))
        elif parent in topics:
            topics[id] = topics[parent]
        text, mentions = post.text or "", tuple[str, ...]()
        if isinstance(text, list):
            entities = [part for part in text if isinstance(part, _Entity) and part.user_id]
            mentions = tuple(f"user{entity.user_id}" for entity in entities)
            text = "".join(map(_shown, text))
        person = post.from_id or post.actor_id
        message = Message(
            channel=channel,
            id=str(id),
            author=post.sender or post.actor or (str(person) if person else None),
            time=post.date if post.date_unixtime is None else from_epoch(post.date_unixtime),
            text=text or (post.action or "").replace("_", " "),
            kind="system" if post.type == "service" else "message",
            reply_to=None if parent is None or parent in services else str(parent),
            author_id=f"user{person}" if isinstance(person, int) else person,
            mentions=mentions,
        )
        yield in_topic(message, topics[id]) if id in topics else message


def _shown(part: str | _Entity) -> str:
    if isinstance(part, str):
        return part
    return f"@{part.text.removeprefix('@')}" if part.user_id else part.text


def _digits(peer: str | int) -> str:
    return "".join(filter(str.isdigit, str(peer)))


FORMAT = Format(recognises, parse, attachments_of=lambda file: file.path.parent / "files")
