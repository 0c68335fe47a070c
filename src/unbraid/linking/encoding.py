"""Messages to a `Stretch`, one at a time and from what came before alone."""

import re
from array import array
from collections.abc import Sequence

import numpy as np

from unbraid.chat import Message
from unbraid.linking.lexicon import Lexicon, Word
from unbraid.linking.mentions import Mention, Roster, code
from unbraid.linking.stretch import MENTION_TOKEN, MENTIONS, NOBODY, TERMS, TOKENS, Array, Stretch

CHARACTERS = 1000  # Of a longer message, the model reads this many.
CUES = ("words", "asks", "ends asking", "command", "correction", "url")

_MENTION = array("i", [MENTION_TOKEN]).tobytes()
_GLUED_AT = re.compile(r"(?<=[^\sA-Za-z0-9_./-])@")  # Not the @ of an address or a URL.


class Encoder:
    """Encodes a stream of messages in which each channel's come together and in order."""

    def __init__(self, lexicon: Lexicon, window: int, ahead: int) -> None:
        self._lexicon, self._window, self._ahead = lexicon, window, ahead
        self._open(None)

    def _open(self, channel: str | None) -> None:
        self._channel = channel
        self._position = 0
        self._roster = Roster()
        self._recent: dict[str, tuple[int, int]] = {}  # By id: position and author.

    def encode(self, messages: Sequence[Message]) -> Stretch:
        """The next messages, none of them a system line."""
        numbers = array("i")
        tokens, terms = [], []
        look_up = self._lexicon.__getitem__
        for message in messages:
            if message.channel != self._channel:
                self._open(message.channel)
            person = message.person
            author = code(person) if person else NOBODY

            text = message.text[:CHARACTERS]
            has_at = "@" in text
            texts = (_GLUED_AT.sub(" @", text) if has_at else text).split()
            words = list(map(look_up, texts))
            mentions = self._roster.mentions(texts, words, has_at)
            for mention in reversed(mentions):
                words[mention.start : mention.stop] = [self._masked(mention, words)]
            people = list(map(code, message.mentions)) or [each.person for each in mentions]
            length = len(words) - len(mentions)

            # A platform's reply addresses the parent's author, as "name:" would.
            known, answered = self._parent(message.reply_to) if message.reply_to else (0, NOBODY)
            if answered not in (NOBODY, author, *people):
                people.insert(0, answered)
                words.insert(0, Word("", _MENTION, b"", 0, ""))

            tokens.append(b"".join([word.tokens for word in words]))
            terms.append(b"".join([word.terms for word in words]))
            thread = message.thread
            numbers.extend(
                (
                    self._position,
                    known,
                    code(thread) if thread else 0,
                    bool(thread) and not message.is_topic,
                    author,
                    length,
                    "?" in text or "？" in text,
                    text.endswith(("?", "？")),
                    text.startswith("!"),
                    text.startswith(("*", "s/")) or text.endswith("*"),
                    "://" in text,
                )
            )
            others = [each for each in dict.fromkeys(people) if each != author] if people else []
            numbers.extend((*others, 0, 0, 0)[:MENTIONS])
            self._remember(message, author)

        table = np.frombuffer(numbers, np.int32).reshape(len(messages), 5 + len(CUES) + MENTIONS)
        position, known_at, threads, closed, authors = table.T[:5]
        return Stretch(
            position=position,
            ahead=np.full(len(messages), self._ahead, np.int32),
            known=known_at,
            thread=threads,
            closed=closed > 0,
            minute=np.floor(np.array([message.seconds for message in messages]) / 60),
            author=authors,
            mentions=table[:, -MENTIONS:],
            tokens=_padded(tokens, TOKENS, np.int32),
            terms=_padded(terms, TERMS, np.uint32),
            cues=table[:, 5:-MENTIONS],
            text=np.array([message.text[:CHARACTERS] for message in messages], object),
        )

    def _masked(self, mention: Mention, words: list[Word]) -> Word:
        """The mention's token in the name's place, then whatever was glued to the name."""
        rest = words[mention.stop - 1].rest.lstrip(":,;>：、，")
        glued = self._lexicon[rest] if rest else None
        return Word(
            "", _MENTION + (glued.tokens if glued else b""), glued.terms if glued else b"", 0, ""
        )

    def _parent(self, parent_id: str) -> tuple[int, int]:
        """The distance to a message and its author, if it is in the window."""
        position, author = self._recent.get(parent_id, (-self._window - 1, NOBODY))
        distance = self._position - position
        return (distance, author) if distance <= self._window else (0, NOBODY)

    def _remember(self, message: Message, author: int) -> None:
        self._roster.add(message.author, author)
        self._recent[message.id] = self._position, author
        self._position += 1
        if len(self._recent) > 4 * self._window:
            oldest = self._position - self._window
            self._recent = {key: seen for key, seen in self._recent.items() if seen[0] >= oldest}


def _padded(rows: list[bytes], width: int, dtype: type[np.generic]) -> Array:
    """[row, width] 32-bit values: each row cut or filled with zeros."""
    return np.array(rows, f"S{4 * width}").view(dtype).reshape(len(rows), width)
