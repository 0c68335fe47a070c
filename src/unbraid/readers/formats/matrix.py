"""Matrix, as Element exports a room: a list of events."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from msgspec import Struct, ValidationError, convert, field

from unbraid.chat import Message
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.json_stream import lists
from unbraid.readers.markup import mentioned_in
from unbraid.readers.stamps import from_epoch

_MEDIA = ("m.image", "m.video", "m.audio", "m.file", None)  # A sticker has no msgtype.
_FALLBACK = re.compile(r"> (\* )?<@[^>\n]+>.*\n(>.*\n)*+\n")
_PILL = re.compile(r"""matrix\.to/#/((?:@|%40)[^"'?/<>]+)[^<>]*>([^<>]+)</a>""")


class _Pointer(Struct, gc=False):
    event_id: str | None = None


class _Relation(_Pointer, gc=False):
    rel_type: str | None = None
    is_falling_back: bool = False
    in_reply_to: _Pointer | None = field(name="m.in_reply_to", default=None)


class _Mentions(Struct, gc=False):
    user_ids: list[str] = []


class _Content(Struct, gc=False):
    msgtype: str | None = None
    body: str | None = None
    filename: str | None = None
    formatted_body: str | None = None
    relation: _Relation | None = field(name="m.relates_to", default=None)
    mentions: _Mentions | None = field(name="m.mentions", default=None)
    new_content: "_Content | None" = field(name="m.new_content", default=None)


class _Relations(Struct, gc=False):
    edit: "_Event | None" = field(name="m.replace", default=None)


class _Unsigned(Struct, gc=False):
    relations: _Relations | None = field(name="m.relations", default=None)


class _Event(Struct, gc=False):
    type: str = ""
    event_id: str = ""
    sender: str | None = None
    room_id: str | None = None
    origin_server_ts: int = 0
    state_key: str | None = None
    redacts: str | None = None
    content: dict[str, Any] = {}  # Its shape depends on `type`.
    unsigned: _Unsigned | None = None


def recognises(file: File) -> bool:
    keys = file.json_keys
    return "messages" in keys and (
        "origin_server_ts" in keys or {"room_name", "exported_by"} <= keys
    )


def parse(job: Job) -> Iterator[Message]:
    rooms = _Rooms(job)
    for message in job.in_order(rooms.messages()):
        if message.id in rooms.redacted:
            job.skipped["deleted"] += 1
            continue
        if edit := rooms.edits.get((message.id, message.author_id)):
            message.text, message.mentions = rooms.text(edit[1])
        message.author = message.author or rooms.name(message.author_id)
        yield message


class _Rooms:
    """Gathers what later events say about earlier ones."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.names: dict[str | None, str] = {}
        self.edits: dict[tuple[str | None, str | None], tuple[int, _Content]] = {}
        self.redacted: set[str] = set()

    def name(self, user: str | None) -> str | None:
        return self.names.get(user, user)

    def messages(self) -> Iterator[Message]:
        for file in self.job:
            for room, events in lists(file, _Event, "messages"):
                title = str(room.get("room_name") or file.stem)
                for event in events:
                    message = Message(
                        self.job.channels.of(event.room_id or file, title),
                        event.event_id,
                        self.names.get(event.sender),
                        from_epoch(event.origin_server_ts),
                        author_id=event.sender,
                    )
                    try:
                        skipped = self._fill(message, event)
                    except ValidationError:  # Any client may send any content.
                        skipped = "malformed"
                    if skipped:
                        self.job.skipped[skipped] += 1
                    else:
                        yield message

    def _fill(self, message: Message, event: _Event) -> str | None:
        """Complete `message`, or say why the event is none."""
        if event.state_key is not None:
            if event.type == "m.room.member" and (name := event.content.get("displayname")):
                self.names[event.state_key] = str(name)
            message.kind, message.text = "system", event.type
            return None
        if event.type == "m.room.redaction":
            self.redacted.add(str(event.redacts or event.content.get("redacts")))
        if event.type not in ("m.room.message", "m.sticker"):
            return event.type or "unknown"
        content = convert(event.content, _Content)
        if content.body is None or content.msgtype == "m.bad.encrypted":
            return "undecryptable" if content.body else "deleted"
        relation = content.relation or _Relation()
        if relation.rel_type == "m.replace":
            self._note_edit(relation.event_id, event)
            return "edits"
        if event.unsigned and event.unsigned.relations and event.unsigned.relations.edit:
            self._note_edit(event.event_id, event.unsigned.relations.edit)
        if relation.rel_type == "m.thread":
            message.thread = relation.event_id
        if relation.in_reply_to and not (relation.is_falling_back and message.thread):
            message.reply_to = relation.in_reply_to.event_id
        if relation.in_reply_to and (fallback := _FALLBACK.match(content.body)):
            content.body = content.body[fallback.end() :]
        message.kind = "bot" if content.msgtype == "m.notice" else "message"
        message.text, message.mentions = self.text(content)
        return None

    def _note_edit(self, target: str | None, edit: _Event) -> None:
        content, key = convert(edit.content, _Content).new_content, (target, edit.sender)
        if content and (key not in self.edits or self.edits[key][0] <= edit.origin_server_ts):
            self.edits[key] = edit.origin_server_ts, content

    def text(self, content: _Content) -> tuple[str, tuple[str, ...]]:
        text = content.body or ""
        if content.msgtype in _MEDIA and content.filename in (None, text):
            return "", ()
        own_html = (content.formatted_body or "").rpartition("</mx-reply>")[2]
        people = [(unquote(user), name) for user, name in _PILL.findall(own_html)]
        for user in content.mentions.user_ids if content.mentions else ():
            people += [(user, user), (user, self.names.get(user, user))]
        return text, mentioned_in(text, people) if people else ()


FORMAT = Format(
    recognises, parse, is_ordered=True, attachments_of=lambda file: file.path.parent / "files"
)
