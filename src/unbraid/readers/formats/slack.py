"""Slack's workspace export, with a folder a channel and a file a day; or a page of its API."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct

from unbraid.chat import Kind, Message
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.json_stream import records
from unbraid.readers.markup import unescape
from unbraid.readers.stamps import from_epoch

_LISTS = ("users.json", "org_users.json", "channels.json", "groups.json", "dms.json", "mpims.json")
_SPEECH = {None, "", "thread_broadcast", "reply_broadcast", "me_message", "bot_message"}
_SPEECH |= {"file_share", "file_comment", "slackbot_response"}
_NOT_MESSAGES = {"tombstone": "deleted", "message_deleted": "deleted", "message_changed": "edits"}
_ID = re.compile(r'"id" ?: ?"[UWCGD][A-Z0-9]+"')
_STAMP = re.compile(r'"ts" ?: ?"\d+\.\d+"')
_MARKUP = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")


class _Profile(Struct, gc=False):
    display_name: str | None = None
    real_name: str | None = None
    name: str | None = None

    @property
    def shown(self) -> str | None:
        return self.display_name or self.real_name or self.name


class _Listed(_Profile):
    """A user or a channel."""

    id: str = ""
    profile: _Profile | None = None
    is_bot: bool | None = None


class _Comment(Struct, gc=False):
    user: str | None = None
    comment: str = ""


class _Post(Struct, gc=False):
    ts: str | None = None
    type: str = "message"
    subtype: str | None = None
    thread_ts: str | None = None
    user: str | None = None
    user_profile: _Profile | None = None
    username: str | None = None
    bot_id: str | None = None
    bot_profile: _Profile | None = None
    text: str | None = None
    comment: _Comment | None = None
    blocks: list[Any] | None = None
    attachments: list[dict[str, Any]] | None = None


def recognises(file: File) -> bool:
    if not file.head.startswith("[") and not file.json_keys >= {"ok", "messages"}:
        return False
    if file.path.name in _LISTS and not file.named:
        return bool(_ID.search(file.head))
    return "type" in file.json_keys and bool(_STAMP.search(file.head))


def parse(job: Job) -> Iterator[Message]:
    workspace = _Workspace()
    for file in job:
        if file.path.name in _LISTS:
            workspace.add(records(file, _Listed), file.path.parent)
    for file in job:
        if file.path.name in _LISTS:
            continue
        is_day = re.fullmatch(r"\d{4}-\d\d-\d\d", file.stem)
        folder = file.path.parent if is_day and file.path.parent.name else file.path
        name = file.stem if folder is file.path else folder.name
        channel = job.channels.of(workspace.channel_ids.get(folder, name), name)
        for post in records(file, _Post, "messages"):
            if post.subtype in _NOT_MESSAGES or post.type != "message" or not post.ts:
                job.skipped[_NOT_MESSAGES.get(post.subtype or "", "unknown")] += 1
            else:
                yield workspace.message(post, post.ts, channel)


class _Workspace:
    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.channel_ids: dict[PurePosixPath, str] = {}  # Every workspace has a `general`.
        self.bots = {"USLACKBOT"}

    def add(self, listed: Iterator[_Listed], export: PurePosixPath) -> None:
        for entry in listed:
            if name := (entry.profile and entry.profile.shown) or entry.shown:
                self.names[entry.id] = name
            if entry.name and entry.id.startswith(("C", "G")):
                self.channel_ids[export / entry.name] = entry.id
            if entry.is_bot:
                self.bots.add(entry.id)

    def message(self, post: _Post, ts: str, channel: str) -> Message:
        user, text = post.user, post.text
        if post.comment and post.subtype == "file_comment":
            user, text = post.comment.user, post.comment.comment
        if user and user not in self.names and post.user_profile and post.user_profile.shown:
            self.names[user] = post.user_profile.shown
        person = user or post.bot_id or post.username
        author = self.names.get(user or "") or post.username
        author = author or (post.bot_profile and post.bot_profile.shown) or person
        kind: Kind = "message"
        if post.subtype not in _SPEECH:
            kind = "system"
        elif post.subtype == "bot_message" or user in self.bots or (post.bot_id and not user):
            kind = "bot"
        text, mentions = self._plain(text or _from_blocks(post.blocks).strip() or _attached(post))
        time = from_epoch(float(ts))
        return Message(
            channel, ts, author, time, text, kind, None, post.thread_ts, person, mentions
        )

    def _plain(self, text: str) -> tuple[str, tuple[str, ...]]:
        """The text as Slack shows it, and whom it mentions."""
        mentions = []

        def shown(match: re.Match[str]) -> str:
            sign, target, label = match.groups()
            if sign == "@":
                mentions.append(target)
            if sign in ("@", "#"):
                return sign + (self.names.get(target) or label or target)
            if sign == "!":
                return label if label and "^" in target else f"@{target}"
            return label or target

        return unescape(_MARKUP.sub(shown, text) if "<" in text else text), tuple(mentions)


def _from_blocks(block: Any) -> str:
    """Rich text, in the markup of `text`."""
    if isinstance(block, list):
        return "".join(map(_from_blocks, block))
    if not isinstance(block, dict):
        return ""
    match block:
        case {"type": "user", "user_id": id}:
            return f"<@{id}>"
        case {"type": "channel", "channel_id": id}:
            return f"<#{id}>"
        case {"type": "broadcast", "range": name}:
            return f"<!{name}>"
        case {"type": "emoji", "name": name}:
            return f":{name}:"
        case {"type": "mrkdwn", "text": str(text)}:
            return text
        case {"text": str(text)} | {"type": "link", "url": str(text)}:
            return text.replace("&", "&amp;").replace("<", "&lt;")
    inner = _from_blocks([block.get("text"), block.get("elements"), block.get("fields")])
    return inner if inner.endswith("\n") else f"{inner}\n"


def _attached(post: _Post) -> str:
    texts = (each.get("text") or each.get("fallback") for each in post.attachments or ())
    return "\n".join(text for text in texts if isinstance(text, str))


FORMAT = Format(recognises, parse)
