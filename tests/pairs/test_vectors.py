import gzip

import pytest

from unbraid import UnbraidError, pairs
from unbraid.pairs.models import vectors
from unbraid.pairs.models.vectors import from_glove

GLOVE = "the 1 2\nWifi 3 4\n. . . 5 6\ncafé -1e-1 0\n7 1.1 3\n"


@pytest.mark.parametrize(
    "saved",
    [
        GLOVE.encode(),
        GLOVE.encode("utf-16"),
        GLOVE.replace("\n", " \r\n\r\n").encode("utf-8-sig"),
        GLOVE.replace(" ", "\t").encode(),
        f"5 2\n{GLOVE}".encode(),
        gzip.compress(GLOVE.encode()),
    ],
)
def test_words_get_their_rows_however_the_file_was_saved(saved, tmp_path):
    (tmp_path / "glove.txt").write_bytes(saved)
    tokenizer, table = from_glove(str(tmp_path / "glove.txt"), [])
    found = table[tokenizer.encode("Wifi café 7 wifi").ids].flatten().tolist()
    assert found == pytest.approx([3, 4, -0.1, 0, 1.1, 3, 2, 3])  # The unknown word is the mean.


def test_an_uncased_file_matches_any_case_and_rare_words_of_the_chat_stay(tmp_path, monkeypatch):
    monkeypatch.setattr(vectors, "COMMON_WORDS", 1)
    (tmp_path / "glove.txt").write_text("the 1 2\nunused 3 4\ngrub 5 6\n")
    tokenizer, table = from_glove(str(tmp_path / "glove.txt"), ["GRUB?"])
    assert len(table) == 3
    assert table[tokenizer.encode("The GRUB").ids].tolist() == [[1, 2], [5, 6]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a 1 2\nb 1\n", "line 2: is ragged, with 1 numbers where the first row has 2"),
        ("a 1 2\n\nb 1 2 3\n", "line 3: is ragged, with 3 numbers"),
        ("a 1 2\nb 1 x\n", "line 2: is not a word and finite numbers"),
        ("a 1 nan\n", "line 1: is not a word and finite numbers"),
        ("a\nb\n", "line 1: "),
        ("\n", "holds no vectors"),
    ],
)
def test_a_bad_file_names_its_line(text, cause, tmp_path):
    (tmp_path / "glove.txt").write_text(text)
    with pytest.raises(UnbraidError, match=cause):
        from_glove(str(tmp_path / "glove.txt"), [])


def test_a_model_keeps_its_vectors_and_needs_neither_file_nor_encoder(replies, tmp_path):
    glove = tmp_path / "glove.txt"
    for text in ("wifi 9 9\nboot 9 8\n", "wifi 1 2\nboot 3 4\n"):  # The second run starts anew.
        glove.write_text(text)
        pairs.train(replies, "aoa", tmp_path / "model", vectors=glove, encoder="none", epochs=1)
    glove.unlink()
    table = pairs.load_model(tmp_path / "model").network.table.weight
    assert table.tolist() == [[2, 3], [1, 2], [3, 4]]
