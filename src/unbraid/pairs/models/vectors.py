"""Word vectors, with the tokenizer whose ids are their rows."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import numpy as np
import torch
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from tokenizers.normalizers import Lowercase
from tokenizers.pre_tokenizers import BertPreTokenizer
from torch import Tensor

from unbraid.errors import UnbraidError
from unbraid.linking.stretch import Array
from unbraid.readers.containers import files_in
from unbraid.training.pretrained import embedding_table, tokenizer_of

COMMON_WORDS = 50_000  # GloVe lists the commonest first. Of the rest, only the chat's are kept.
GLOVE_SPREAD = 0.4  # About the standard deviation of GloVe's numbers.
UNKNOWN = "[UNK]"


def from_encoder(name: str) -> tuple[Tokenizer, Tensor]:
    """A pretrained encoder's word pieces and their table [token, width], at GloVe's scale."""
    table = embedding_table(name)
    table = table - table.mean(dim=0)
    return tokenizer_of(name), table * (GLOVE_SPREAD / table.std())


def from_glove(path: str, texts: Iterable[str]) -> tuple[Tokenizer, Tensor]:
    """The words of a GloVe text file and their table [token, width]. Row 0 is for unknown words."""
    splitter = BertPreTokenizer()
    used = {word for text in texts for word, _ in splitter.pre_tokenize_str(text)}
    used |= {word.lower() for word in used}
    vectors: dict[str, Array] = {}
    for rank, (word, numbers, place) in enumerate(_rows(path)):
        if (rank < COMMON_WORDS or word in used) and word != UNKNOWN:
            vectors.setdefault(word, _vector(numbers, place))
    if not vectors:
        raise UnbraidError(f"{path}: holds no vectors; give a word and its numbers on each line")
    ids = {word: row for row, word in enumerate([UNKNOWN, *vectors])}
    tokenizer = Tokenizer(WordLevel(ids, UNKNOWN))
    tokenizer.pre_tokenizer = splitter
    if all(word == word.lower() for word in vectors):
        tokenizer.normalizer = Lowercase()
    table = torch.from_numpy(np.stack(list(vectors.values())))
    return tokenizer, torch.cat([table.mean(dim=0, keepdim=True), table])


def _rows(path: str) -> Iterator[tuple[str, list[bytes], str]]:
    """Each row's word, its numbers and its place. All are as wide as the first."""
    width = 0
    with ExitStack() as resources:
        for file in files_in(path, resources):
            for number, line in enumerate(file.lines(), 1):
                fields = line.encode().split()  # As bytes, since a word may hold other spaces.
                is_header = not width and len(fields) == 2 and b"".join(fields).isdigit()
                if not fields or is_header:  # word2vec and fastText open with their size.
                    continue
                place, width = f"{file.name}, line {number}", width or len(fields) - 1
                word, numbers = fields[:-width], fields[-width:]
                if not word or any(map(_is_number, word[1:])):  # Some words are like ". . .".
                    raise UnbraidError(
                        f"{place}: is ragged, with {len(fields) - 1} numbers where the first row "
                        f"has {width}; give a word and a vector of one width on every line"
                    )
                yield b" ".join(word).decode(), numbers, place


def _is_number(field: bytes) -> bool:
    try:
        return bool(np.isfinite(float(field)))
    except ValueError:
        return False


def _vector(numbers: list[bytes], place: str) -> Array:
    try:
        return np.asarray_chkfinite(list(map(float, numbers)), np.float32)
    except ValueError as error:
        raise UnbraidError(f"{place}: is not a word and finite numbers; mend it") from error
