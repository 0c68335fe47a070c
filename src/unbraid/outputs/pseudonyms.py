"""People's names in chat text, replaced by `person1`, `person2` and so on."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import count, groupby
from operator import itemgetter
from os.path import commonprefix

from unbraid.chat import Conversation, Row

# A letter or digit of a script that puts spaces between words. No name ends between two of these.
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u2e80-\ud7ff]")
_WORD = re.compile(r"[^\W\d_]{2,}")
_ADDRESS = re.compile(r"[^\s:,@]{1,32}(?=([:,])(?!/))")
_LONGEST_NAME = 100
_CROWDS = ("everyone", "here", "channel")

# Somebody's nick in any large chat, but a name only where it is used as an address.
_EVERYDAY = re.compile(
    r"[a-z0-9]|all|an|and|any|are|as|at|be|but|by|can|did|do|for|get|go|got|has|have|he|hello|help"
    r"|hey|hi|how|if|in|is|it|just|me|my|new|no|not|now|of|ok|on|one|or|out|so|thanks|that|the"
    r"|then|this|to|try|up|use|was|we|well|what|when|who|why|with|yes|you|your"
)


class Pseudonyms:
    """One pseudonym a name, the same in every conversation and channel.

    A name is replaced wherever it stands, and so is any `@mention`. One word of a name is replaced
    where it is capitalised or its owner takes part, and a misspelt name where it opens a reply.
    A name that the chat mostly uses as a word is replaced where its owner is addressed or present.
    """

    def __init__(self, rows: Sequence[Row], keep: Collection[str] = ()) -> None:
        authors = Counter(row.author for row in rows if row.author)
        numbers = count(1)
        self._pseudonyms: defaultdict[str, str] = defaultdict(lambda: f"person{next(numbers)}")
        self._keep = set(map(_lower, (*keep, *_CROWDS)))
        self._names = {_key(name): self._pseudonyms[_key(name)] for name in authors}
        self._aliases = self._aliases_of(authors) | self._names
        self._ordinary = _ordinary_words(rows, authors)
        known = sorted(alias for alias in self._aliases if alias and not _EVERYDAY.fullmatch(alias))
        self._pattern = re.compile(
            rf"(?<!{_LETTER})(?:{_any_of(known)}(?!{_LETTER}|'t\b)"
            rf"|(?<=@)(?<!{_LETTER}@)\w(?:[\w.-]*\w)?)"
            rf"|{_any_of(list(filter(_UNSPACED.search, known)))}"
        )

    def texts(self, talk: Conversation) -> list[str]:
        """The text of each of the conversation's rows, without anyone's name."""
        present = self._aliases_of(talk.participants)
        texts = []
        for row, parent in zip(talk, talk.parents(), strict=True):
            answered = None if parent is None else talk.rows[parent].author
            address, rest = self._address(row.text, answered)
            texts.append(address + "".join(self._replaced(rest, present)))
        return texts

    def _aliases_of(self, names: Iterable[str]) -> dict[str, str]:
        """The pseudonym for each name and each word of one; the first owner keeps a shared word."""
        keys = list(map(_key, names))
        words = {word: self._names[key] for key in reversed(keys) for word in _WORD.findall(key)}
        return words | {key: self._names[key] for key in keys}

    def _address(self, text: str, answered: str | None) -> tuple[str, str]:
        """The pseudonym of whom `text` opens by addressing, if anyone, and the rest of it."""
        match = _ADDRESS.match(text)
        if not match or (word := _lower(match[0])) in self._keep:
            return "", text
        pseudonym = self._names.get(word)
        if _EVERYDAY.fullmatch(word):
            pseudonym = pseudonym if match[1] == ":" else None
        elif not pseudonym and answered and _resembles(word, _key(answered)):
            pseudonym = self._names[_key(answered)]
        return (pseudonym, text[match.end() :]) if pseudonym else ("", text)

    def _replaced(self, text: str, present: dict[str, str]) -> Iterator[str]:
        """`text` in pieces, with a pseudonym in place of each name."""
        done = 0
        for match in self._pattern.finditer(_lower(text)):  # Twice as fast as ignoring case.
            word, (start, end) = match[0], match.span()
            is_word = word in self._ordinary or (
                word not in self._names and text[start:end].islower()
            )
            is_name = word in present or not is_word or text.endswith("@", 0, start)
            if is_name and word not in self._keep:
                yield text[done:start]
                yield present.get(word) or self._aliases.get(word) or self._pseudonyms[word]
                done = end
        yield text[done:]


def _key(name: str) -> str:
    return _lower(name.strip().lstrip("@"))[:_LONGEST_NAME]


def _lower(text: str) -> str:
    """Lower case of the same length: İ is the one letter that would grow."""
    return text.replace("İ", "i").lower()


def _ordinary_words(rows: Sequence[Row], authors: Counter[str]) -> set[str]:
    """Names such as `ubuntu`: ten people use them in lower case, far more than the owners speak."""
    spoken: Counter[str] = Counter()
    for name, messages in authors.items():
        spoken.update(dict.fromkeys([_key(name), *_WORD.findall(_key(name))], messages))
    aliases = {alias for alias in spoken if alias.islower()}
    users: defaultdict[str, list[str | None]] = defaultdict(list)
    for row in rows:
        if row.kind != "system":
            for word in aliases.intersection(row.text.split()):
                users[word].append(row.author)
    return {word for word, by in users.items() if len(by) > 3 * spoken[word] and len(set(by)) >= 10}


@lru_cache(maxsize=65_536)
def _resembles(word: str, name: str) -> bool:
    if len(word) < 3:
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
