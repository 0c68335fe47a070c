"""What the model knows about each word: its tokens, how common it is, and whom it could name."""

import math
import re
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable
from typing import Self

import msgspec
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import BertPreTokenizer

STEM = 7  # Letters of a word that count, so that "install" meets "installed".
RARITY_BITS = 4  # A term is a stem's hash with its rarity in the lowest bits.
STOP_SHARE = 0.03  # A stem in more of the lines than this says nothing about a topic.
CACHED_WORDS = 100_000

# Thai, Lao, Myanmar, Khmer, kana and Han: written without spaces, so read as character pairs.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_STEMS = re.compile(rf"(?=([{UNSPACED}]{{2}}))|([^\W_{UNSPACED}]+)")
_URL = re.compile(r"(?:https?://|www\.)(?:www\.)?([\w.-]*)", re.IGNORECASE)
_AFTER_NAME = re.compile(r"""[:,;!?)>'’"/、。，：！？]|\.\.|\.$""")
_MARKS = r"!-/:;=?@\\^`{-~、。，：！？"  # Punctuation, but for what special tokens are spelt with.
_PIECES = re.compile(f"[{_MARKS}]|[^{_MARKS}]+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class Word(msgspec.Struct, gc=False):
    """A run of text between spaces."""

    name: str  # Its opening, up to any punctuation, as `name_key` spells it.
    tokens: bytes  # int32 token ids.
    terms: bytes  # uint32 terms, for word overlap.
    lines: int  # How many of the counted lines hold that opening.
    rest: str  # What follows the opening, that punctuation first.


class WordCounts(msgspec.Struct):
    """In how many of `lines` chat lines each stem appears."""

    lines: int
    stems: dict[str, int]

    @classmethod
    def of(cls, texts: Iterable[str], at_least: int = 5) -> Self:
        counts: Counter[str] = Counter()
        lines = 0
        for text in texts:
            opening, _, rest = text.partition(" ")
            counts.update(set(_stems(rest if opening.endswith((":", ",")) else text)))
            lines += 1
        return cls(lines, {stem: n for stem, n in sorted(counts.items()) if n >= at_least})


class Lexicon(dict[str, Word]):
    """Looks up any run of text as a `Word`, working it out the first time that it is seen."""

    def __init__(self, tokenizer: Tokenizer, counts: WordCounts) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self.counts = counts
        # BERT cuts a word at its punctuation, and most new words are made of known pieces.
        is_bert = isinstance(tokenizer.pre_tokenizer, BertPreTokenizer)
        self._pieces = _PIECES.findall if is_bert else str.split

    def __missing__(self, text: str) -> Word:
        if len(self) >= CACHED_WORDS:
            self.clear()
        url = _URL.search(text)
        pieces = [text] if url else self._pieces(text)
        if len(pieces) > 1:
            parts = list(map(self.__getitem__, pieces))
            tokens = b"".join([part.tokens for part in parts])
            terms = b"".join([part.terms for part in parts])
        else:
            spelling = f"url {url[1]}" if url else text
            ids = self.tokenizer.encode(spelling, add_special_tokens=False).ids
            tokens = array("i", ids).tobytes()
            terms = array("I", filter(None, map(self._term, _stems(text)))).tobytes()
        cut = _AFTER_NAME.search(text, 1)
        end = cut.start() if cut else len(text)
        name = "" if url else name_key(text[:end])
        lines = self.counts.stems.get(name[:STEM], 0)
        word = self[text] = Word(name, tokens, terms, lines, text[end:])
        return word

    def _term(self, stem: str) -> int:
        """The stem's term, or 0 for a stop word."""
        share = (self.counts.stems.get(stem, 0) + 1) / (self.counts.lines + 1)
        if share > STOP_SHARE:
            return 0
        rarity = min(round(-math.log(share)), 2**RARITY_BITS - 1)
        return zlib.crc32(stem.encode()) >> RARITY_BITS << RARITY_BITS | rarity


def name_key(name: str) -> str:
    """A name as people retype it: in any case, with or without its ornaments."""
    return _NOT_ALPHANUMERIC.sub("", name).casefold()


def _stems(text: str) -> list[str]:
    return [pair or word[:STEM] for pair, word in _STEMS.findall(text.casefold())]
