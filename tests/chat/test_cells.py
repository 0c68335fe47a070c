import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.chat.cells import from_cell, to_cell


@given(st.none() | st.text() | st.text("'=+-@ \t\r\na"))
def test_a_cell_reads_back_unchanged_and_starts_no_formula(text):
    cell = to_cell(text)
    assert from_cell(cell) == text
    assert not cell.lstrip().startswith(tuple("=+-@"))


@pytest.mark.parametrize("text", ["hello", "a=b", "don't", "2024-03-16"])
def test_ordinary_text_is_its_own_cell(text):
    assert to_cell(text) == text


def test_somebody_elses_apostrophe_is_kept():
    assert from_cell("'tis true") == "'tis true"
