"""A platform's own replies and threads: honoured, or hidden to see what the model finds alone."""

from collections.abc import Callable, Iterable, Iterator
from itertools import tee

from msgspec.structs import replace

from unbraid.chat import Message, Row
from unbraid.linking.past import Past, closed_thread

_HIDDEN = ("reply_to", "thread", "mentions")


def honour_native(row: Row, past: Past) -> None:
    """Correct the model's link: a reply keeps its parent, and a thread stays whole and apart."""
    if row.reply_to:
        _attach(row, row.reply_to, past)
    if not (thread := closed_thread(row)):
        return
    if latest := past.latest_in(thread):
        # The model starts a conversation only if the thread has left its window.
        row.parent_id = row.parent_id or latest
        row.conversation_id = past.conversation_of(latest) or latest
    else:
        if row.link_source == "model":
            _attach(row, thread, past)
        if past.holds_thread(row.conversation_id):
            row.conversation_id = row.id
        row.link_source = "native"


def _attach(row: Row, parent: str, past: Past) -> None:
    if (conversation := past.conversation_of(parent)) is not None:
        row.parent_id, row.conversation_id, row.link_source = parent, conversation, "native"


def without_native(message: Message) -> Message:
    """`message` as it would be had its author not used the platform's reply or thread button."""
    if not (message.reply_to or message.thread):
        return message
    return replace(message, reply_to=None, thread=None, mentions=())


def ignoring_native(
    link: Callable[[Iterable[Message]], Iterable[Row]], messages: Iterable[Message]
) -> Iterator[Row]:
    """The rows that `link` makes of messages `without_native`, with their own fields put back."""
    originals, copies = tee(messages)
    for row, message in zip(link(map(without_native, copies)), originals, strict=True):
        for field in _HIDDEN:
            setattr(row, field, getattr(message, field))
        yield row
