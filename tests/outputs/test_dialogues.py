import pytest
from hypothesis import given
from transcripts import forests, row, transcript

from unbraid import Result, UnbraidError
from unbraid.outputs.dialogues import SHARED_CONTEXT

CHAT = """
    ann: no sound
    ann > 0: since today
    ben > 1: unmute it
    cy > 1: reboot
    ann > 2: it is not muted
    ben > 4: then reinstall
    ann > 5: thanks
    di: nobody answers this
"""


def turns(rows, *arguments):
    found = Result(rows).dialogues(*arguments)
    return [[(turn["role"], turn["content"]) for turn in each["messages"]] for each in found]


def test_each_branch_is_a_dialogue_that_the_assistant_ends():
    opening = ("user", "no sound\nsince today")
    assert turns(transcript(CHAT)) == [
        [opening, ("assistant", "reboot")],
        [
            opening,
            ("assistant", "unmute it"),
            ("user", "it is not muted"),
            ("assistant", "then reinstall"),
        ],
    ]


def test_a_named_assistant():
    assert turns(transcript(CHAT), "CY") == [
        [("user", "no sound\nsince today"), ("assistant", "reboot")]
    ]
    assert turns(transcript(CHAT), "ann")[0][0] == ("user", "unmute it")


def test_an_unknown_assistant_is_refused():
    with pytest.raises(UnbraidError, match="'zed'"):
        turns(transcript(CHAT), "zed")


def test_two_people_in_one_role_share_a_turn_and_empty_messages_vanish():
    rows = transcript("ann: why?\nben > 0: one\nann > 1:\ncy > 2: two\ndi > 3:")
    assert turns(rows) == [[("user", "why?"), ("assistant", "one\n\ntwo")]]


@given(forests())
def test_dialogues_alternate_and_follow_the_links(rows):
    used = set()
    for dialogue in turns(rows):
        assert [role for role, _ in dialogue] == ["user", "assistant"] * (len(dialogue) // 2)
        path = [word[1:] for _, text in dialogue for word in text.split() if word[0] == "m"]
        assert [rows[int(key)].parent_id for key in path] == [None, *path[:-1]]
        used.update(path)
    assert {r.id for r in rows if r.author != rows[int(r.conversation_id)].author} <= used


def test_a_long_thread_with_many_branches_gives_linear_output():
    rows = [row([], "ann", "x")]
    for step in range(2000):
        rows.append(row(rows, "ben", "x", 2 * step))
        rows.append(row(rows, "ann", "x", 2 * step))
    words = sum(len(text.split()) for dialogue in turns(rows) for _, text in dialogue)
    assert words < SHARED_CONTEXT * len(rows)
