"""A ConvoKit corpus. Only its utterances are read; its pickles are never opened."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct, field

from unbraid.chat import Message
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.json_stream import records
from unbraid.readers.stamps import from_epoch
from unbraid.readers.tabular.values import as_text

_Id = str | int | None


class _Utterance(Struct, gc=False):
    id: str | int
    text: str | None = None
    speaker: Any = None
    user: Any = None
    conversation_id: _Id = None
    root: _Id = None
    reply_to: _Id = None
    parent: _Id = field(name="reply-to", default=None)
    timestamp: float | str | None = None


def recognises(file: File) -> bool:
    keys = file.json_keys
    has_fields = keys >= {"id", "text"} and not keys.isdisjoint(("conversation_id", "root"))
    return has_fields and (file.stem == "utterances" or keys >= {"meta", "reply-to"})


def parse(job: Job) -> Iterator[Message]:
    ids: set[str] = set()
    cut_off: dict[str, str] = {}
    for message in job.in_order(_messages(job, ids)):
        # A branch whose parent is gone is a thread under that parent: it does not answer the root.
        parent = message.reply_to
        if parent and (lost := cut_off.get(parent) if parent in ids else parent):
            message.thread = cut_off[message.id] = lost
        yield message


def _messages(job: Job, ids: set[str]) -> Iterator[Message]:
    (file,) = job.files
    channel = file.path.parent.name.removesuffix(".zip") or file.stem
    for utterance in records(file, _Utterance):
        message = Message(
            channel=channel,
            id=str(utterance.id),
            author=as_text(utterance.speaker or utterance.user, "id") or None,
            text=utterance.text or "",
            reply_to=_either(utterance.parent, utterance.reply_to),
            thread=_either(utterance.conversation_id, utterance.root),
        )
        if isinstance(stamp := utterance.timestamp, str) and stamp[4:5] == "-":
            message.time = datetime.fromisoformat(stamp)
        elif stamp not in (None, "") and (count := float(stamp or 0)) > 1e8:
            message.time = from_epoch(count)
        elif stamp not in (None, "") and count >= 0:  # A mere counter.
            message.clock = count
        ids.add(message.id)
        yield message


def _either(new: _Id, old: _Id) -> str | None:
    return next((str(id) for id in (new, old) if id is not None), None)


FORMAT = Format(recognises, parse, is_ordered=True, group_of=lambda file: file.identity)
