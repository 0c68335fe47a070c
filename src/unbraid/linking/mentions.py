"""Whom a message addresses, judged by the names of those who spoke just before it."""

import re
import zlib
from collections import deque
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from unbraid.linking.lexicon import UNSPACED, Word, name_key

REMEMBERED = 200  # Messages for which a speaker's name stays known.
NAME_WORDS = 4  # The longest display name, in words.

# How common a word may be (in counted lines) and still be taken for a name.
RARE_AT_AN_END, RARE_ANYWHERE, RARE_AS_A_GUESS = 1500, 150, 40

_ADDRESS_MARKS = (":", ",", ";", ">", "：", "、", "，")
_UNSPACED = re.compile(f"[{UNSPACED}]")


class Mention(msgspec.Struct, gc=False):
    """The words from `start` up to `stop` name `person`."""

    start: int
    stop: int
    person: int


@lru_cache(maxsize=4096)
def code(identity: str) -> int:
    """A positive int32 that stands for a person or a thread, the same in every process."""
    return zlib.crc32(identity.encode()) >> 1 or 1


_speaker_key = lru_cache(maxsize=4096)(name_key)


class Roster:
    """The speakers of one channel's last `REMEMBERED` messages."""

    def __init__(self) -> None:
        self._people: dict[str, int] = {}  # By name key, the latest speaker last.
        self._last_spoke: dict[str, int] = {}
        self._turns: deque[str] = deque()
        self._count = 0

    def add(self, author: str | None, person: int) -> None:
        name = _speaker_key(author or "")
        self._turns.append(name)
        if name:
            self._people.pop(name, None)
            self._people[name] = person
            self._last_spoke[name] = self._count
        if len(self._turns) > REMEMBERED:
            oldest = self._turns.popleft()
            if self._last_spoke.get(oldest) == self._count - REMEMBERED:
                del self._people[oldest], self._last_spoke[oldest]
        self._count += 1

    def mentions(self, texts: Sequence[str], words: Sequence[Word], has_at: bool) -> list[Mention]:
        """The mentions among a message's words, which are given as typed and as looked up."""
        people, last = self._people, len(words) - 1
        found: list[Mention] = []
        taken = 0
        for at, word in enumerate(words):
            marked = has_at and texts[at][0] == "@"
            if (marked or at == 0 or at == last or word.name in people) and at >= taken:
                mention = self._mention_at(at, texts[at], words, marked)
                if mention:
                    found.append(mention)
                    taken = mention.stop
        return found

    def _mention_at(
        self, at: int, text: str, words: Sequence[Word], marked: bool
    ) -> Mention | None:
        word = words[at]
        if not word.name:
            return None
        if marked or (at == 0 and word.lines < RARE_AT_AN_END):
            names = [each.name for each in words[at : at + NAME_WORDS]]
            while len(names) > 1:
                if names[-1] and (person := self._people.get("".join(names))):
                    return Mention(at, at + len(names), person)
                names.pop()
        addressed = marked or (at == 0 and word.rest.startswith(_ADDRESS_MARKS))
        person = self._people.get(word.name)
        if person:
            at_an_end = at in (0, len(words) - 1)
            rare = word.lines < (RARE_AT_AN_END if at_an_end else RARE_ANYWHERE)
            return Mention(at, at + 1, person) if addressed or rare else None
        if marked or word.lines < RARE_AS_A_GUESS:
            person = self._guess(word.name, addressed)
            if not person and addressed and (marked or word.rest[0] == ":"):
                # Someone who has not spoken yet, and will be known by this name when they do.
                person = code(text.removesuffix(word.rest).lstrip("@").casefold())
        return Mention(at, at + 1, person) if person else None

    def _guess(self, typed: str, addressed: bool) -> int | None:
        """The one speaker whose name `typed` shortens, runs on from or, in an address, mistypes."""
        runs_on = addressed or _UNSPACED.match(typed)
        if len(typed) < (2 if runs_on else 3):
            return None
        matches = {
            person
            for name, person in self._people.items()
            if name.startswith(typed)
            or (runs_on and typed.startswith(name) and len(name.encode()) > 2)
            or (addressed and _is_typo(typed, name))
        }
        return matches.pop() if len(matches) == 1 else None


def _is_typo(typed: str, name: str) -> bool:
    """Whether one slip (a letter wrong, missing, extra or swapped) turns `name` into `typed`."""
    if len(name) < 4 or abs(len(typed) - len(name)) > 1:
        return False
    at = next((at for at, (a, b) in enumerate(zip(typed, name, strict=False)) if a != b), 0)
    typed, name = typed[at:], name[at:]
    swapped = typed[1::-1] + typed[2:]
    return typed[1:] in (name, name[1:]) or name[1:] == typed or swapped == name
