"""A platform's own replies and threads: honoured, or hidden to see what the model finds alone."""

from msgspec.structs import replace

from unbraid.chat import Message, Row

_HIDDEN = ("text", "reply_to", "thread", "mentions")


class NativeLinks:
    """Corrects one channel's rows: a reply keeps its parent, and a thread stays whole and apart."""

    def __init__(self) -> None:
        self._conversation_of: dict[str, str] = {}  # Every message: a reply reaches any way back.
        self._latest_in: dict[str, str] = {}  # By thread.
        self._threaded: set[str] = set()  # Conversations that hold a thread.

    def settle(self, row: Row) -> None:
        """Take the next row, as the model linked it, and change what the platform knows better."""
        if row.reply_to and row.reply_to in self._conversation_of:
            self._attach(row, row.reply_to)
        if row.thread and not row.is_topic:
            self._keep_in(row, row.thread)
        self._conversation_of[row.id] = row.conversation_id

    def _attach(self, row: Row, parent: str) -> None:
        row.parent_id, row.conversation_id = parent, self._conversation_of[parent]
        row.link_source = "native"

    def _keep_in(self, row: Row, thread: str) -> None:
        latest = self._latest_in.get(thread)
        if latest:  # The model starts a conversation only if the thread has left its window.
            row.parent_id = row.parent_id or latest
            row.conversation_id = self._conversation_of[latest]
        else:
            if row.link_source == "model" and thread in self._conversation_of:
                self._attach(row, thread)
            if row.conversation_id in self._threaded:
                row.conversation_id = row.id
            row.link_source = "native"
            self._threaded.add(row.conversation_id)
        self._latest_in[thread] = row.id


def without_native(message: Message) -> Message:
    """`message` as it would be had its author not used the platform's reply or thread button."""
    if not (message.reply_to or message.thread):
        return message
    text = message.text if message.typed_text is None else message.typed_text
    return replace(message, text=text, reply_to=None, thread=None, mentions=())


def restore_native(row: Row, message: Message) -> None:
    """Give a row that was linked `without_native` its message's own fields back."""
    for field in _HIDDEN:
        setattr(row, field, getattr(message, field))
