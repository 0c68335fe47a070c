"""Zulip: an organisation's export, a dump of its API, or a public archive. Topics are channels."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

from unbraid.chat import Message
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job, in_topic
from unbraid.readers.json_stream import lists, walk
from unbraid.readers.markup import from_html
from unbraid.readers.stamps import from_epoch

_PEOPLE = ("zerver_userprofile", "zerver_userprofile_mirrordummy", "zerver_userprofile_crossrealm")
_NOTICES = ("Notification Bot", "Welcome Bot", "notification-bot", "welcome-bot")
_STREAM = 2  # The type of a recipient that is a channel.
_QUOTE = re.compile(
    r"@_\*\*[^*\n]+\*\* \[[^\]\n]+\]\([^)\s]*/near/(\d+)\):\n(`{3,}+|~{3,}+) ?quote\n"
    r".*?(?:\n\2(?![`~])|\Z)\n*",
    re.S,
)
_HTML_QUOTE = re.compile(
    r'<p><span class="user-mention silent"[^<>]*>[^<>]*</span> <a href="[^"<>]*/near/(\d+)"[^<>]*>'
    r"[^<>]*</a>:</p>\s*(?=<blockquote>)"
)
_BLOCKQUOTE = re.compile(r"<(/?)blockquote>")
_MENTION = re.compile(r"@_?\*\*([^*|\n]*)(?:\|(\d+))?\*\*")
_HTML_MENTION = re.compile(r'<span class="user-mention[^"<>]*" data-user-id="(\d+)">@?')


class _Entry(Struct, gc=False):
    """A row of one of realm.json's tables."""

    id: int
    full_name: str | None = None
    name: str | None = None
    email: str = ""
    is_bot: bool = False
    type: int | None = None
    type_id: int | None = None


class _Post(Struct, gc=False):
    id: int
    content: str = ""
    content_type: str | None = None
    subject: str | None = None
    timestamp: float | None = None
    date_sent: float | None = None
    pub_date: float | None = None
    sender: int | None = None
    sender_id: int | None = None
    sender_full_name: str | None = None
    recipient: int | None = None
    stream_id: int | None = None
    display_recipient: str | list[dict[str, Any]] | None = None


def _is_export(file: File) -> bool:
    return any(key.startswith("zerver_") for key in file.json_keys)


def recognises(file: File) -> bool:
    return _is_export(file) or file.json_keys >= {"sender_full_name", "timestamp", "content", "id"}


def parse(job: Job) -> Iterator[Message]:
    realm = _Realm()
    for file in job:
        if file.stem == "realm":
            realm.read(file)
    for file in job:
        if file.stem == "realm":
            continue
        folder = file.path.parent.name
        by_path = folder, _unescaped(re.sub(r"^\d+-", "", folder)), _unescaped(file.stem)
        for _, posts in lists(file, _Post, "zerver_message", "messages"):
            for post in posts:
                message = realm.message(post)
                has_place = post.subject is not None or post.recipient or post.display_recipient
                key, name, topic = realm.place_of(post) if has_place else by_path
                message.channel = job.channels.of(key, name)
                yield message if topic is None else in_topic(message, realm.label(key, topic))


def _unescaped(name: str) -> str:
    return unquote(re.sub(r"\.([0-9A-F]{2})", r"%\1", name))


class _Realm:
    def __init__(self) -> None:
        self.people: dict[int | None, _Entry] = {}
        self.recipients: dict[int | None, _Entry] = {}
        self.streams: dict[int | None, _Entry] = {}
        self.labels: dict[tuple[str, str], str] = {}

    def read(self, file: File) -> None:
        tables = dict.fromkeys(_PEOPLE, self.people)
        tables |= {"zerver_recipient": self.recipients, "zerver_stream": self.streams}
        for key, _, cursor in walk(file, tables):
            tables.get(key, {}).update((entry.id, entry) for entry in cursor.items(_Entry))

    def place_of(self, post: _Post) -> tuple[str, str, str | None]:
        """The key and name of a post's channel, and its topic unless it is a direct message."""
        shown, topic = post.display_recipient, post.subject or ""
        if isinstance(shown, list):
            names = ", ".join(sorted(str(person.get("full_name")) for person in shown))
            return str(sorted(str(person.get("id")) for person in shown)), names, None
        if shown or not (recipient := self.recipients.get(post.recipient)):
            key = str(post.stream_id or shown or post.recipient)
            return key, shown or key, topic or None
        if recipient.type == _STREAM:
            stream = self.streams.get(recipient.type_id)
            return str(recipient.type_id), (stream and stream.name) or str(recipient.id), topic
        # A message to one person names only that person, and the answer names the other.
        pair = {post.sender, recipient.type_id} if recipient.type == 1 else ()
        names = ", ".join(sorted(self._name(person) or "" for person in pair))
        return f"direct {sorted(map(str, pair)) or recipient.id}", names or "direct messages", None

    def label(self, channel: str, topic: str) -> str:
        """Topics ignore case, and gain a tick when they are resolved."""
        topic = topic.removeprefix("✔ ") or "general chat"
        return self.labels.setdefault((channel, topic.casefold()), topic)

    def message(self, post: _Post) -> Message:
        person = post.sender or post.sender_id
        stamp = post.timestamp or post.date_sent or post.pub_date
        message = Message(
            id=str(post.id),
            author=post.sender_full_name or self._name(person),
            time=from_epoch(stamp) if stamp else None,
            author_id=str(person) if person else None,
        )
        if message.author in _NOTICES:
            message.kind = "system"
        elif person in self.people and self.people[person].is_bot:
            message.kind = "bot"
        is_html = post.sender is None and post.content_type in (None, "text/html")
        message.text, message.reply_to, mentions = (_from_html if is_html else _from_markdown)(
            post.content
        )
        message.mentions = tuple(mentions) if person else ()
        return message

    def _name(self, person: int | None) -> str | None:
        if entry := self.people.get(person):
            return entry.full_name or entry.email.partition("@")[0] or str(person)
        return str(person) if person else None


def _from_markdown(text: str) -> tuple[str, str | None, list[str]]:
    """A message's own text, the id that it quotes, and the ids that it mentions."""
    if "@" not in text:
        return text, None, []
    if quote := _QUOTE.search(text):
        text = _QUOTE.sub("", text).strip()
    mentions = [id for _, id in _MENTION.findall(text) if id]
    return _MENTION.sub(r"@\1", text), quote[1] if quote else None, mentions


def _from_html(markup: str) -> tuple[str, str | None, list[str]]:
    if "user-mention" not in markup:
        return from_html(markup), None, []
    own, parent, start = [], None, 0
    while quote := _HTML_QUOTE.search(markup, start):
        own.append(markup[start : quote.start()])
        parent, start, depth = parent or quote[1], len(markup), 0
        for tag in _BLOCKQUOTE.finditer(markup, quote.end()):
            if not (depth := depth + (-1 if tag[1] else 1)):
                start = tag.end()
                break
    markup = "".join([*own, markup[start:]])
    return from_html(_HTML_MENTION.sub("@", markup)), parent, _HTML_MENTION.findall(markup)


FORMAT = Format(
    recognises,
    parse,
    group_of=lambda file: file.path.parent if _is_export(file) else None,
    attachments_of=lambda file: file.path.parent / "uploads" if file.stem == "realm" else None,
)
