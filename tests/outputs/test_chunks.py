import uuid

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import forests, transcript

from unbraid import Result, UnbraidError
from unbraid.outputs.chunks import estimate_tokens

CHAT = """
    ann: hi
    ben: is the mirror down?
    ann > 0: how do I mount a disk?
    *: cy joined
    cy > 2: use the mount command
    helpbot > 4: see the manual page
    ann > 4: that worked, thanks
"""


def words(text):
    return len(text.split())


def test_one_chunk_a_conversation():
    disk, mirror = Result(transcript(CHAT)).chunks()
    assert disk["message_ids"] == ["0", "2", "4", "5", "6"]
    assert disk.participants == ["ann", "cy", "helpbot"]
    assert (disk.start.minute, disk.end.minute) == (0, 6)
    assert mirror.to_dict() == {
        "id": str(uuid.uuid5(uuid.UUID("5d0c1f0e-6b1b-4c56-9a52-7f3e8a1d2b44"), "#help\0001\0000")),
        "channel": "#help",
        "conversation_id": "1",
        "text": "ben: is the mirror down?",
        "message_ids": ["1"],
        "participants": ["ben"],
        "start": "2024-03-16T09:01:00",
        "end": "2024-03-16T09:01:00",
    }


def test_later_pieces_repeat_the_question_and_not_the_greeting():
    assert [chunk.text for chunk in Result(transcript(CHAT)).chunks(17, words)[:2]] == [
        "ann: hi\nann: how do I mount a disk?\ncy: use the mount command",
        "ann: how do I mount a disk?\nhelpbot: see the manual page",
    ]


def test_a_long_question_is_shortened_when_repeated():
    rows = transcript("ann: why a b c d e f g?\nben > 0: just because")
    assert Result(rows).chunks(10, words)[1].text == "ann: why a b…\nben: just because"


def test_an_oversized_message_stands_alone_and_whole():
    rows = transcript(f"ann: why?\nben > 0: {'long ' * 20_000}\nann > 1: oh")
    found = Result(rows).chunks(50)
    assert [chunk.message_ids for chunk in found] == [["0"], ["1"], ["0", "2"]]
    assert found[1].text == f"ben: {rows[1].text}"


@given(forests(), st.integers(1, 120))
def test_nothing_is_lost_and_the_limit_holds(rows, limit):
    found = Result(rows).chunks(limit)
    lines = {line for chunk in found for line in chunk.text.split("\n")}
    assert {f"{row.author}: {row.text}" for row in rows} <= lines
    assert len({chunk.id for chunk in found}) == len(found)
    for chunk in found:
        assert {rows[int(key)].conversation_id for key in chunk.message_ids} == {
            chunk.conversation_id
        }
        assert estimate_tokens(chunk.text) <= limit or len(chunk.message_ids) == 1


@given(forests(), st.integers(1, 30))
def test_ids_survive_a_longer_export(rows, cut):
    later = {chunk.id: chunk.text for chunk in Result(rows).chunks(40)}
    assert all(later[chunk.id].startswith(chunk.text) for chunk in Result(rows[:cut]).chunks(40))


def test_the_estimate_counts_unspaced_scripts_by_character():
    assert estimate_tokens("型クラスとは何ですか") == 10


def test_a_limit_of_nothing_is_refused():
    with pytest.raises(UnbraidError, match="positive"):
        Result([]).chunks(0)
