"""YouTube's live chat, as yt-dlp writes it: one batch of actions a line."""

from collections.abc import Iterator
from datetime import datetime

from msgspec import Struct

from unbraid.chat import Message
from unbraid.readers.format import Format, Job
from unbraid.readers.json_stream import json_lines
from unbraid.readers.stamps import from_epoch


class _Object(Struct, gc=False, rename="camel"):
    pass


class _Emoji(_Object):
    emoji_id: str | None = None
    shortcuts: list[str] = []
    is_custom_emoji: bool = False


class _Run(_Object):
    text: str = ""
    emoji: _Emoji | None = None


class _Text(_Object):
    simple_text: str = ""
    runs: list[_Run] = []


class _Post(_Object):
    id: str
    timestamp_usec: int
    author_external_channel_id: str | None = None
    author_name: _Text | None = None
    message: _Text | None = None


class _Item(_Object):
    live_chat_text_message_renderer: _Post | None = None
    live_chat_paid_message_renderer: _Post | None = None


class _Change(_Object):
    item: _Item | None = None
    replacement_item: _Item | None = None
    target_item_id: str = ""
    external_channel_id: str = ""


class _Action(_Object):
    """Tickers and banners are left out: they only repeat messages."""

    add_chat_item_action: _Change | None = None
    replace_chat_item_action: _Change | None = None
    remove_chat_item_action: _Change | None = None
    mark_chat_item_as_deleted_action: _Change | None = None
    remove_chat_item_by_author_action: _Change | None = None
    mark_chat_items_by_author_as_deleted_action: _Change | None = None


class _Batch(_Object):
    actions: list[_Action] = []


class _Line(_Object):
    replay_chat_item_action: _Batch | None = None


def parse(job: Job) -> Iterator[Message]:
    chat = _Chat(job)
    for message in job.in_order(chat.messages()):
        until = chat.removed_until.get(message.author_id)
        if message.id in chat.removed or (until and message.time and message.time <= until):
            job.skipped["deleted"] += 1
        else:
            message.text = chat.replaced.get(message.id, message.text)
            yield message


class _Chat:
    """Gathers what later actions do to earlier messages."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.removed: set[str] = set()
        self.removed_until: dict[str | None, datetime | None] = {}
        self.replaced: dict[str, str] = {}

    def messages(self) -> Iterator[Message]:
        (file,) = self.job.files
        channel = file.stem.removesuffix(".live_chat")
        seen: set[str] = set()
        latest = None
        for line in json_lines(file, _Line, lambda: self.job.skipped.update(["cut short"])):
            for action in (line.replay_chat_item_action or _Batch()).actions:
                change = action.add_chat_item_action or action.replace_chat_item_action
                message = (
                    _message(change.item or change.replacement_item, channel) if change else None
                )
                if message and message.id not in seen:
                    seen.add(message.id)
                    latest = message.time
                    yield message
                elif message and action.replace_chat_item_action:
                    self.replaced[message.id] = message.text
                elif (
                    change := action.remove_chat_item_action
                    or action.mark_chat_item_as_deleted_action
                ):
                    self.removed.add(change.target_item_id)
                elif change := (
                    action.remove_chat_item_by_author_action
                    or action.mark_chat_items_by_author_as_deleted_action
                ):
                    self.removed_until[change.external_channel_id] = latest
                else:
                    self.job.skipped["repeated" if message else "other actions"] += 1


def _message(item: _Item | None, channel: str) -> Message | None:
    if not item:
        return None
    if not (post := item.live_chat_text_message_renderer or item.live_chat_paid_message_renderer):
        return None
    person, time = post.author_external_channel_id, from_epoch(post.timestamp_usec)
    author, text = _plain(post.author_name) or person, _plain(post.message)
    return Message(channel, post.id, author, time, text, author_id=person)


def _plain(text: _Text | None) -> str:
    if not text:
        return ""
    return text.simple_text or "".join(
        _emoji(run.emoji) if run.emoji else run.text for run in text.runs
    )


def _emoji(emoji: _Emoji) -> str:
    shortcut = emoji.shortcuts[0] if emoji.shortcuts else ""
    return shortcut if emoji.is_custom_emoji else emoji.emoji_id or shortcut


FORMAT = Format(
    lambda file: "replayChatItemAction" in file.json_keys,
    parse,
    is_ordered=True,
    group_of=lambda file: file.identity,
)
