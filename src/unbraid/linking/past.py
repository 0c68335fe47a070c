"""What native links ask about a channel's earlier speech, which they reach any way back."""

import weakref
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from unbraid.chat import Message, Row

if TYPE_CHECKING:
    import sqlite3

HELD = 100_000  # Entries of one table that stay in memory.


class Past(Protocol):
    def add(self, row: Row) -> None:
        """Take note of the next row, whose links are final."""

    def conversation_of(self, id: str) -> str | None: ...

    def latest_in(self, thread: str) -> str | None:
        """The id of the thread's latest message."""

    def holds_thread(self, conversation: str) -> bool: ...


def closed_thread(message: Message) -> str | None:
    """The message's thread, if that is a single conversation."""
    return None if message.is_topic else message.thread or None


class TemporaryPast:
    """A `Past` for one pass over a channel of any length."""

    def __init__(self) -> None:
        self._conversations, self._latest, self._threads = _Table(), _Table(), _Table()

    def add(self, row: Row) -> None:
        self._conversations.set(row.id, row.conversation_id)
        if thread := closed_thread(row):
            self._latest.set(thread, row.id)
            self._threads.set(row.conversation_id, thread)

    def conversation_of(self, id: str) -> str | None:
        return self._conversations.get(id)

    def latest_in(self, thread: str) -> str | None:
        return self._latest.get(thread)

    def holds_thread(self, conversation: str) -> bool:
        return self._threads.get(conversation) is not None


class _Table:
    """Strings by key, which move to a nameless temporary database `HELD` at a time."""

    def __init__(self) -> None:
        self._held: dict[str, str] = {}
        self._has_spilled = False

    def get(self, key: str) -> str | None:
        value = self._held.get(key)
        if value is None and self._has_spilled:
            found = self._disk.execute("SELECT value FROM entries WHERE key = ?", [key]).fetchone()
            value = found[0] if found else None
        return value

    def set(self, key: str, value: str) -> None:
        self._held[key] = value
        if len(self._held) >= HELD:
            with self._disk:
                self._disk.executemany(
                    "REPLACE INTO entries VALUES (?, ?)", sorted(self._held.items())
                )
            self._held, self._has_spilled = {}, True

    @cached_property
    def _disk(self) -> "sqlite3.Connection":
        import sqlite3

        disk = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, disk.close)
        disk.execute("PRAGMA journal_mode = OFF")
        disk.execute("CREATE TABLE entries (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID")
        return disk
