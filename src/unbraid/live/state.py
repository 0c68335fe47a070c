"""Every row that has been given out, in SQLite. It holds no tensors, so any model can go on."""

import os
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from unbraid.chat import Row
from unbraid.errors import UnbraidError
from unbraid.linking.past import TemporaryPast, closed_thread

FORMAT = 1
_APPLICATION = int.from_bytes(b"UNBR")

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE channels (channel TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE rows (
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    conversation TEXT NOT NULL,
    thread TEXT,  -- Only if it is a single conversation.
    spoken INTEGER NOT NULL,
    json BLOB NOT NULL,
    UNIQUE (channel, id)
);
CREATE INDEX by_channel ON rows (channel, spoken);
CREATE INDEX by_conversation ON rows (channel, conversation);
CREATE INDEX by_thread ON rows (channel, thread) WHERE thread IS NOT NULL;
CREATE INDEX threaded ON rows (channel, conversation, thread) WHERE thread IS NOT NULL;
COMMIT;
"""
_decode = msgspec.json.Decoder(Row).decode


class State:
    """A file that one process holds at a time, or with no `path`, a nameless temporary one."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self._name = "the temporary state" if path is None else os.fspath(path)
        with self._errors():
            if path is not None and not Path(path).exists():
                Path(path).touch(0o600)
            location = "" if path is None else Path(path).absolute()
            self._database = sqlite3.connect(location, timeout=1, check_same_thread=False)
            self.close = weakref.finalize(self, self._database.close)
            try:
                self._prepare()
            except BaseException:
                self.close()
                raise

    def _prepare(self) -> None:
        self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
        is_new = not self.value("SELECT count(*) FROM sqlite_master")
        if not is_new and self.value("PRAGMA application_id") != _APPLICATION:
            raise UnbraidError(f"{self._name}: is not unbraid's live state; choose another path")
        if (version := self.value("PRAGMA user_version")) > FORMAT:
            raise UnbraidError(
                f"{self._name}: the state has format {version}, newer than this unbraid "
                f"reads ({FORMAT}); upgrade unbraid"
            )
        # A commit then reaches the operating system at once, without waiting for the disk.
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"
        )
        if is_new:
            self._database.executescript(_SCHEMA)

    def save(self, rows: Iterable[Row]) -> None:
        """All of them, or none."""
        with self._errors(), self._database as database:
            for row in rows:
                keys = row.channel, row.id, row.conversation_id, closed_thread(row)
                database.execute("INSERT OR IGNORE INTO channels VALUES (?)", [row.channel])
                database.execute(
                    "INSERT INTO rows VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                    [*keys, row.kind != "system", msgspec.json.encode(row)],
                )

    def forget(self, channel: str) -> None:
        with self._errors(), self._database as database:
            database.execute("DELETE FROM rows WHERE channel = ?", [channel])
            database.execute("DELETE FROM channels WHERE channel = ?", [channel])
        self.value("PRAGMA wal_checkpoint(TRUNCATE)")  # The log would still hold its text.

    def arrivals(self) -> int:
        """How many rows have ever been saved."""
        return self.value("SELECT seq FROM sqlite_sequence") or 0

    def count_channels(self) -> int:
        return self.value("SELECT count(*) FROM channels") or 0

    def has_channel(self, channel: str) -> bool:
        return bool(self.value("SELECT 1 FROM channels WHERE channel = ?", channel))

    def row(self, channel: str, id: str) -> Row | None:
        return next(iter(self._rows("channel = ? AND id = ?", channel, id)), None)

    def conversation(self, channel: str, id: str) -> list[Row]:
        return self._rows("channel = ? AND conversation = ? ORDER BY arrival", channel, id)

    def latest_speech(self, channel: str, count: int) -> list[Row]:
        condition = "channel = ? AND spoken = 1 ORDER BY arrival DESC LIMIT ?"
        return self._rows(condition, channel, count)[::-1]

    def value(self, query: str, *values: object) -> Any:
        """The first column of a query's first result, or None."""
        with self._errors():
            found = self._database.execute(query, values).fetchone()
        return found[0] if found else None

    def _rows(self, condition: str, *values: object) -> list[Row]:
        with self._errors():
            found = self._database.execute(f"SELECT json FROM rows WHERE {condition}", values)
            return [_decode(json) for (json,) in found]

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, msgspec.DecodeError) as error:
            is_held = getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY"
            raise StateError(
                f"{self._name}: is in use; stop the other stream, or choose another path"
                if is_held
                else f"{self._name}: cannot be used as live state ({error}); "
                "check the file and its disk, or choose another path"
            ) from error


class StateError(UnbraidError):
    """The fault lies with the state's file, not with a message."""


class SavedPast:
    """One channel's `Past`, answered from the state and from the rows that are yet to be saved."""

    def __init__(self, state: State, channel: str) -> None:
        self._state, self._channel = state, channel
        self.catch_up()

    def catch_up(self) -> None:
        """Take note that the state now has every row that was added."""
        self._unsaved = TemporaryPast()

    def add(self, row: Row) -> None:
        self._unsaved.add(row)

    def conversation_of(self, id: str) -> str | None:
        return self._unsaved.conversation_of(id) or self._find("conversation", "id = ?", id)

    def latest_in(self, thread: str) -> str | None:
        condition = "thread = ? ORDER BY arrival DESC"
        return self._unsaved.latest_in(thread) or self._find("id", condition, thread)

    def holds_thread(self, conversation: str) -> bool:
        condition = "conversation = ? AND thread IS NOT NULL"
        is_unsaved = self._unsaved.holds_thread(conversation)
        return is_unsaved or bool(self._find("thread", condition, conversation))

    def _find(self, column: str, condition: str, value: str) -> str | None:
        query = f"SELECT {column} FROM rows WHERE channel = ? AND spoken AND {condition} LIMIT 1"
        found: str | None = self._state.value(query, self._channel, value)
        return found
