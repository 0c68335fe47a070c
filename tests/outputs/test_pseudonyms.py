import pytest
from transcripts import HOSTILE, hostile_rows, transcript

from unbraid import Result

# They become person1 to person7, and the one who says the text under test is person8.
PEOPLE = ["marisol", "Ada Lovelace", "yuki_", "the", "田中", "[Ghost]", "Al"]


def pseudonymised(text, crowd="", **options):
    """`text` as a reply to marisol, in a chat where the others speak elsewhere."""
    lines = "".join(f"{name}: hello\n" for name in PEOPLE) + f"zed > 0: {text}\n{crowd}"
    dialogue = Result(transcript(lines)).dialogues(pseudonymise=True, **options)[0]
    return dialogue.messages[1]["content"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("marisol: ask MARISOL's friend", "person1: ask person1's friend"),
        ("mari: hello", "person1: hello"),
        ("marsiol, hello", "person1, hello"),
        ("@Ada Lovelace and Ada and Lovelace", "@person2 and person2 and person2"),
        ("ask yuki_ or @yuki", "ask person3 or @person3"),
        ("the: the end", "person4: the end"),
        ("OK田中さんに聞いて", "OKperson5さんに聞いて"),
        ("see [Ghost].", "see person6."),
        ("İİİ Marisol!", "İİİ person1!"),
        ("Al also", "person7 also"),
        ("zed here, /home/zed", "person8 here, /home/person8"),
        ("@lurker and @Lurker, but @everyone", "@person9 and @person9, but @everyone"),
        ("note: a ghost at root@example.org", "note: a ghost at root@example.org"),
    ],
)
def test_names_go_and_words_stay(text, expected):
    assert pseudonymised(text) == expected


def test_a_first_name_in_lower_case_goes_where_its_owner_takes_part():
    rows = transcript("Ada Lovelace: why?\nben > 0: because, ada")
    assert Result(rows).dialogues(pseudonymise=True)[0].messages[1]["content"] == "because, person1"


def test_kept_words_stay():
    assert pseudonymised("@reboot Al", keep=["Reboot", "al"]) == "@reboot Al"


def test_a_nick_that_everyone_uses_as_a_word_goes_only_as_an_address():
    crowd = "ubuntu: hello\n" + "".join(f"u{n}: i like ubuntu\n" for n in range(10))
    assert pseudonymised("ubuntu: try ubuntu, @ubuntu", crowd) == "person9: try ubuntu, @person9"


def test_a_name_has_one_pseudonym_in_all_channels():
    rows = transcript("ann: a?\nben > 0: ann", "#a") + transcript("ben: b?\ncy > 0: ann", "#b")
    found = Result(rows).dialogues(pseudonymise=True)
    assert [dialogue.messages[1]["content"] for dialogue in found] == ["person1", "person1"]


def test_any_string_can_be_a_name():
    (dialogue,) = Result(hostile_rows()).dialogues(pseudonymise=True)
    text = "".join(turn["content"] for turn in dialogue.messages)
    assert not [name for name in HOSTILE if name.strip() in text]
