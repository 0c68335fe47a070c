import io
import re

from msgspec.structs import replace
from transcripts import hostile_rows, transcript

from unbraid.outputs.terminal import write_terminal

ROWS = transcript("ann: wifi?\nben: disk?\n*: cy joined\ncy > 0: reboot")


def shown(rows):
    write_terminal(rows, file := io.StringIO())
    return file.getvalue()


def test_conversations_come_one_after_another(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert shown([replace(row, time=None, clock=86_400 + 3_660) for row in ROWS]) == (
        "#help  3 messages in 2 conversations\n\n"
        "╭ 2 messages  ann, cy\n│ 01:01 ann wifi?\n│ 01:01 cy reboot\n\n"
        "╭ 1 message  ben\n│ 01:01 ben disk?\n\n"
        "╭ 1 system line\n│ 01:01 cy joined\n\n"
    )


def test_neighbours_differ_in_colour(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    ann, cy, ben = re.findall(r"\x1b\[(\d+)m(?:ann|ben|cy)\x1b", shown(ROWS))
    assert ann == cy != ben


def test_no_control_character_of_the_chat_is_raw(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    text = shown(hostile_rows())
    assert re.sub("[\n\t]", "", text).isprintable()
    assert r"\x1b[2J" in text
    assert "שלום" in text
