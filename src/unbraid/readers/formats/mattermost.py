"""Mattermost's bulk export: one object a line, with replies nested under their root."""

import re
from collections.abc import Iterator

from msgspec import Struct

from unbraid.chat import Message
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.json_stream import json_lines
from unbraid.readers.stamps import from_epoch

_OPENING = re.compile(r'\{[^\n]*?"type": ?"(version|post|direct_post)"')
_OLD_SYSTEM = re.compile(
    r"@?\S+ ((has )?(joined|left) the (channel|team)\.|(was )?(added to|removed from) the "
    r"(channel|team)( by \S+|\.)|(updated|removed) the channel (header|purpose|display name).*)"
)


class _Props(Struct, gc=False):
    from_webhook: str | bool | None = None
    from_bot: str | bool | None = None


class _Post(Struct, gc=False):
    create_at: int
    user: str | None = None
    message: str | None = None
    type: str | None = None
    team: str | None = None
    channel: str | None = None
    channel_members: list[str] | None = None
    props: _Props | None = None
    replies: "list[_Post] | None" = None


class _Line(Struct, gc=False):
    """Nothing is taken from other lines, as those of users can hold credentials."""

    type: str = "unknown"
    post: _Post | None = None
    direct_post: _Post | None = None


def recognises(file: File) -> bool:
    opening = _OPENING.match(file.head)
    return bool(opening and opening[1] in file.json_keys)


def parse(job: Job) -> Iterator[Message]:
    for file in job:
        for line in json_lines(file, _Line):
            if not (post := line.post or line.direct_post):
                job.skipped[line.type] += 1
                continue
            name = post.channel or ", ".join(sorted(post.channel_members or ["direct messages"]))
            root = _message(post, job.channels.of((post.team, name), name), None)
            yield root
            for reply in post.replies or ():
                yield _message(reply, root.channel, root.id)


def _message(post: _Post, channel: str, thread: str | None) -> Message:
    """The export has no ids, so a post's time and author make one."""
    id, text = f"{post.create_at}-{post.user}", post.message or ""
    message = Message(channel, id, post.user, from_epoch(post.create_at), text, thread=thread)
    if _OLD_SYSTEM.fullmatch(text) if post.type is None else post.type.startswith("system_"):
        message.kind = "system"
    elif post.props and (post.props.from_webhook or post.props.from_bot) in ("true", True):
        message.kind = "bot"
    return message


FORMAT = Format(
    recognises,
    parse,
    attachments_of=lambda file: file.path.parent / "data" if file.stem == "import" else None,
)
