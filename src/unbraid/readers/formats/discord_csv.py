"""Discord, as DiscordChatExporter writes CSV: no ids, replies, types or channel."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from unbraid.chat import Message
from unbraid.readers.daily_logs import distinct_names
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.formats.table import messages_of, table_of

_HEADER = re.compile(r'^[" ]*(Author ?ID\W+)?Author\W+Date\W+Content\W+Attachments', re.I | re.M)
_PART = re.compile(r" \[part (\d+)\]$")
_DISCRIMINATOR = re.compile(r"#\d{4}$")
_SYSTEM = re.compile(
    r"(Pinned a message|Joined the server|Started a (thread|call.*)|Changed the channel (name|icon)"
    r"|(Added|Removed) a recipient|Added .+ to the group|Removed .+ from the group)\."
    r"|Left the group\.|Changed the channel name: .*"
)


def _channel(file: File) -> str:
    return _PART.sub("", file.stem)


def _part(file: File) -> int:
    return int(part[1]) if (part := _PART.search(file.stem)) else 1


def _line_id(name: str, line: int) -> str:
    return f"{name}:{line - 1}"


def parse(job: Job) -> Iterator[Message]:
    job.files = sorted(job.files, key=_part)
    options = replace(job.options, columns={})
    for file, name in zip(job, distinct_names(job.files), strict=True):
        table = table_of(file, _channel(file), options)
        for message in messages_of(job, table, partial(_line_id, name)):
            if message.author:
                message.author_id = message.author_id or message.author
                message.author = _DISCRIMINATOR.sub("", message.author)
            if _SYSTEM.fullmatch(message.text):
                message.kind = "system"
            yield message


FORMAT = Format(
    lambda file: bool(_HEADER.search(file.head, 0, 1000)),
    parse,
    is_ordered=True,
    group_of=lambda file: (file.path.parent, _channel(file)),
)
