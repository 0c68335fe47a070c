"""Conversations as passages for a retrieval index."""

import logging
import re
import uuid
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from unbraid.chat import Conversation, Row, spoken_conversations
from unbraid.errors import UnbraidError
from unbraid.outputs.questions import question_index
from unbraid.outputs.records import Record

logger = logging.getLogger(__name__)

MAX_TOKENS = 512
TokenCounter = Callable[[str], int]

_TOKEN = re.compile(r"[a-z]{1,4}|[A-Z][a-z]{0,3}|[0-9]{1,2}|\S")
_ID_SPACE = uuid.UUID("5d0c1f0e-6b1b-4c56-9a52-7f3e8a1d2b44")


class Chunk(Record, gc=False):
    """A conversation, or a piece of a long one. Every field describes what `text` shows."""

    id: str
    """A UUID that depends only on the channel, the conversation and the piece's number."""
    channel: str
    conversation_id: str
    text: str
    message_ids: list[str]
    participants: list[str]
    start: datetime | None
    end: datetime | None


def estimate_tokens(text: str) -> int:
    """A token count that needs no tokenizer, and errs on the high side of the usual ones."""
    return len(_TOKEN.findall(text))


def chunks(
    rows: Iterable[Row], max_tokens: int = MAX_TOKENS, count_tokens: TokenCounter = estimate_tokens
) -> Iterator[Chunk]:
    """One chunk a conversation, cut between messages so as to stay within `max_tokens`.

    Later pieces begin with the opening question. A message that is too long for any piece stands
    alone, and whole.
    """
    if max_tokens < 1:
        raise UnbraidError(f"max tokens is {max_tokens}; give a positive number")
    oversized = 0
    for talk in spoken_conversations(rows):
        lines = [f"{row.author}: {row.text}" if row.author else row.text for row in talk]
        sizes = [count_tokens(line) + 1 for line in lines]  # One more for the line break.
        oversized += sum(size > max_tokens for size in sizes)
        if sum(sizes) <= max_tokens:
            yield _chunk(talk, 0, lines)
            continue
        for number, piece in enumerate(_pieces(talk, lines, sizes, max_tokens, count_tokens)):
            shown = Conversation(talk.channel, talk.id, [talk.rows[place] for place in piece])
            yield _chunk(shown, number, piece.values())
    if oversized:
        logger.warning(
            "messages longer than %d tokens, each kept whole in a chunk of its own: %d",
            max_tokens,
            oversized,
        )


def _pieces(
    talk: Conversation, lines: list[str], sizes: list[int], limit: int, count: TokenCounter
) -> Iterator[dict[int, str]]:
    """Each piece's lines, by their place in the conversation."""
    opening = question_index(talk) or 0
    reminder = _clipped(lines[opening], limit // 2, count)
    piece: dict[int, str] = {}
    room = limit
    for place, (line, size) in enumerate(zip(lines, sizes, strict=True)):
        if piece and size > room:
            yield piece
            piece, room = {}, limit
            if place > opening and (heading := _clipped(reminder, limit - size, count)):
                piece[opening] = heading
                room -= count(heading) + 1
        piece[place] = line
        room -= size
    yield piece


def _clipped(line: str, room: int, count: TokenCounter) -> str:
    """As much of `line` as fits in `room` tokens, with its line break; perhaps nothing."""
    if count(line) < room:
        return line
    kept = bisect_right(range(1, len(line)), room - 1, key=lambda end: count(f"{line[:end]}…"))
    return f"{line[:kept]}…" if kept else ""


def _chunk(shown: Conversation, number: int, lines: Iterable[str]) -> Chunk:
    return Chunk(
        id=str(uuid.uuid5(_ID_SPACE, f"{shown.channel}\0{shown.id}\0{number}")),
        channel=shown.channel,
        conversation_id=shown.id,
        text="\n".join(lines),
        message_ids=[row.id for row in shown],
        participants=shown.participants,
        start=shown.start,
        end=shown.end,
    )
