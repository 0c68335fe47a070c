"""Rows gathered into the conversations that they belong to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

import msgspec

from unbraid.chat.message import Row


class Conversation(msgspec.Struct, gc=False):
    """The rows of one conversation, in the order in which they were written."""

    channel: str
    id: str
    rows: list[Row]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __getitem__(self, place: int) -> Row:
        return self.rows[place]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def participants(self) -> list[str]:
        """Who wrote, in order of first appearance."""
        return list(dict.fromkeys(row.author for row in self.rows if row.author))

    @property
    def start(self) -> datetime | None:
        return next((row.time for row in self.rows if row.time), None)

    @property
    def end(self) -> datetime | None:
        return next((row.time for row in reversed(self.rows) if row.time), None)

    def parents(self) -> list[int | None]:
        """For each row, the index of its parent among the earlier rows, or None."""
        places: dict[str | None, int] = {}
        parents = []
        for place, row in enumerate(self.rows):
            parents.append(places.get(row.parent_id))
            places[row.id] = place
        return parents


def conversations(rows: Iterable[Row]) -> list[Conversation]:
    """Every row in exactly one conversation, ordered by their first rows."""
    members: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        members[row.channel, row.conversation_id].append(row)
    return [Conversation(*key, group) for key, group in members.items()]


def spoken_conversations(rows: Iterable[Row]) -> list[Conversation]:
    """The conversations of what people and bots wrote, without the system's lines."""
    return conversations(row for row in rows if row.kind != "system")
