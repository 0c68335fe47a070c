"""Invented exports with their expected values, and public ones with their counts."""

import csv
import json
from datetime import datetime
from pathlib import Path

import pytest

from unbraid.readers import Options, read, read_with

FOLDER = Path(__file__).parent / "cases"
CASES = sorted(p for p in FOLDER.glob("[a-z]*") if not p.name.endswith(".expected.json"))


def spoken(messages):
    """What people and bots said, each with the position of the message that it points at."""
    said = [message for message in messages if message.kind != "system"]
    places = {(message.channel, message.id): place for place, message in enumerate(said)}
    parents = [places.get((each.channel, each.reply_to or each.thread)) for each in said]
    return [(each, None if parents[at] == at else parents[at]) for at, each in enumerate(said)]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.name)
def test_case_gives_its_expected_values(path):
    expected = json.loads((FOLDER / f"{path.name.partition('.')[0]}.expected.json").read_bytes())
    for row in expected:
        row["time"] = datetime.fromisoformat(row["time"])
    found = [
        {"author": each.author, "time": each.time, "text": each.text, "reply_to": parent}
        for each, parent in spoken(read_with(path, Options(topics_apart=False)))
    ]
    assert found == expected


# Messages and authors, where we differ from the manifest on purpose.
DIFFERENCES = {
    "irc/ubuntu-2004-11-15_03.txt": (1099, 76),  # 22 unstamped actions are messages.
}


def test_public_samples_give_their_counts(format_samples):
    with (format_samples / "MANIFEST.tsv").open(encoding="utf-8") as file:
        manifest = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    expected, found = {}, {}
    for row in manifest:
        name = row["file"]
        counts = DIFFERENCES.get(name, (int(row["messages"]), int(row["authors"])))
        expected[name] = (*counts, int(row["reply_links"]))
        said = spoken(read(format_samples / name))
        by_id = row["format"].startswith(("slack", "discord", "youtube"))
        authors = {each.author_id if by_id else each.author for each, _ in said}
        found[name] = (len(said), len(authors), sum(parent is not None for _, parent in said))
    assert found == expected


def test_corpus_logs_give_one_message_a_line(data):
    folder = data / "irc-disentanglement"
    for path in [*folder.glob("dev/*.raw.txt"), *folder.glob("[cdn]*/*.ascii.txt")]:
        ids = [f"{path.name}:{line}" for line in range(path.read_bytes().count(b"\n"))]
        assert [message.id for message in read(path)] == ids
    assert len({message.channel for message in read(folder / "test")}) == 10
