"""People's names in chat text, replaced by `person1`, `person2` and so on."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher
from functools import lru_cache, partial
from itertools import count, groupby
from operator import itemgetter
from os.path import commonprefix

from unbraid.chat import Conversation

# A letter or digit of the scripts that put spaces between words. A name ends where these do.
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"
_WORD = re.compile(r"[^\W\d_]{2,}")
_ADDRESS = re.compile(r"[^\s:,@]{3,32}(?=[:,](?!/))")
_LONGEST_NAME = 100

# Somebody's nick in any large chat, but a name only where it is used as an address.
_EVERYDAY = re.compile(
    r"\w|all|an|and|any|are|as|at|be|but|by|can|did|do|for|get|go|got|has|have|he|hello|help|here"
    r"|hey|hi|how|if|in|is|it|just|me|my|new|no|not|now|of|ok|on|one|or|out|so|thanks|that|the"
    r"|then|this|to|try|up|use|was|we|well|what|when|who|why|will|with|yes|you|your"
)
_CROWDS = ("everyone", "here", "channel")


class Pseudonyms:
    """One pseudonym a name, the same in every conversation and channel.

    A whole name or an `@mention` is replaced wherever it stands. One word of a name is replaced
    where it is capitalised or its owner takes part, and a misspelt name where it opens a reply.
    """

    def __init__(self, authors: Collection[str], keep: Collection[str] = ()) -> None:
        numbers = count(1)
        self._pseudonyms: defaultdict[str, str] = defaultdict(lambda: f"person{next(numbers)}")
        self._keep = {word.lower() for word in (*keep, *_CROWDS)}
        self._names = {_key(name): self._pseudonyms[_key(name)] for name in authors}
        self._parts = self._parts_of(authors)
        known = _any_of(sorted({*self._names, *self._parts} - {""}))
        self._pattern = re.compile(
            rf"(?<!{_LETTER})(?:{known})(?!{_LETTER}|'t\b)"
            rf"|(?<=@)(?<!{_LETTER}@)\w(?:[\w.-]*\w)?"
            rf"|(?=[\u0e00-\u0eff\u2e80-\ud7ff])(?:{known})",
            re.IGNORECASE,
        )

    def texts(self, talk: Conversation) -> list[str]:
        """The text of each of the conversation's rows, without anyone's name."""
        replace = partial(self._replacement, self._parts_of(talk.participants))
        texts = []
        for row, parent in zip(talk, talk.parents(), strict=True):
            start, text = "", row.text
            answered = talk.rows[parent].author if parent is not None else None
            if answered and (address := _ADDRESS.match(text)):
                word = address[0].lower()
                if word not in self._names and _resembles(word, _key(answered)):
                    start, text = self._names[_key(answered)], text[address.end() :]
            texts.append(start + self._pattern.sub(replace, text))
        return texts

    def _parts_of(self, names: Iterable[str]) -> dict[str, str]:
        """The pseudonym for each word of the names; the first owner keeps a shared word."""
        parts: dict[str, str] = {}
        for key in map(_key, names):
            for word in _WORD.findall(key):
                parts.setdefault(word, self._names[key])
        return parts

    def _replacement(self, parts_here: dict[str, str], match: re.Match[str]) -> str:
        found, text, (start, end) = match[0], match.string, match.span()
        word = found.lower()
        mentioned = start > 0 and text[start - 1] == "@"
        addressed = mentioned or (start == 0 and text[end : end + 1] == ":")
        if word in self._keep or (not addressed and _is_everyday(word)):
            return found
        if known := self._names.get(word) or parts_here.get(word):
            return known
        if word in self._parts:
            return self._parts[word] if addressed or not found.islower() else found
        return self._pseudonyms[word]


def _key(name: str) -> str:
    return name.strip().lstrip("@").lower()[:_LONGEST_NAME]


def _is_everyday(word: str) -> bool:
    return word.isascii() and _EVERYDAY.fullmatch(word) is not None


@lru_cache(maxsize=65_536)
def _resembles(word: str, name: str) -> bool:
    if _is_everyday(word):
        return False
    return name.startswith(word) or SequenceMatcher(None, word, name).ratio() >= 0.75


def _any_of(words: list[str]) -> str:
    """A pattern for the longest of the sorted words, as a trie: its speed ignores their number."""
    stem = commonprefix(words)  # noqa: RUF071 (by letter is what is meant)
    endings = [word[len(stem) :] for word in words if word != stem]
    if not endings:
        return re.escape(stem) if words else "(?!)"
    branches = "|".join(_any_of(list(group)) for _, group in groupby(endings, itemgetter(0)))
    return f"{re.escape(stem)}(?:{branches}){'?' if stem in words else ''}"
