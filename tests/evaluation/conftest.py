import json

import pytest

LOG = """\
[10:00] <ann> does anyone use zfs here?
[10:00] <bob> my wifi drops every hour
[10:01] <cy> ann: yes, on two machines
=== dee has joined #help
[10:01] <dee> bob: which driver?
[10:02] <ann> cy: is it stable?
[10:30] <bob> dee: iwlwifi
[10:30] <eve> good morning
"""
LINKS = "0 2 -\n3 3 -\n1 4 -\n0 5 -\n2 5 -\n4 6 -\n7 7 -\n"


@pytest.fixture
def corpus(tmp_path):
    """A folder with one annotated log, `day`, whose first two lines are context."""
    folder = tmp_path / "corpus"
    folder.mkdir()
    (folder / "day.ascii.txt").write_text(LOG)
    (folder / "day.annotation.txt").write_text(LINKS)
    return folder


@pytest.fixture
def export(tmp_path):
    """Write messages as JSON Lines. Each has its index as id, and authors take turns."""

    def write(*extras):
        path = tmp_path / "export.jsonl"
        records = (
            {"channel": "help", "id": str(i), "ts": 1.7e9 + 60 * i, "author": "ab"[i % 2]}
            | {"text": f"message {i}", "reply_to": None, "thread": None, **extra}
            for i, extra in enumerate(extras)
        )
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write
