import string
from array import array

from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers

import unbraid
from unbraid.linking.lexicon import Lexicon, WordCounts

PARTS = [
    *string.punctuation,
    *"、。，：！？’\u0301\0",
    "[SEP]",
    "Kiln",
    "glazes",
    "É",
    "田中",
    "ß",
    "7",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PARTS), min_size=1).map("".join))
def test_a_word_has_the_tokens_that_the_tokenizer_gives_it_whole(text):
    lexicon = unbraid.load_model("fast").lexicon
    expected = lexicon.tokenizer.encode(text, add_special_tokens=False).ids
    assert array("i", lexicon[text].tokens).tolist() == expected


def test_a_word_has_the_terms_of_its_parts():
    lexicon = unbraid.load_model("fast").lexicon
    kiln, glaze = lexicon["kiln"].terms, lexicon["glaze"].terms
    assert len(kiln + glaze) == 8
    assert lexicon["(Kiln.glaze_kiln)"].terms == kiln + glaze + kiln


def test_a_tokenizer_that_keeps_punctuation_in_a_word_is_given_the_whole():
    tokenizer = Tokenizer(models.WordLevel({"?": 0, "don't": 1}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    assert array("i", Lexicon(tokenizer, WordCounts(1, {}))["don't"].tokens).tolist() == [1]
