import json
from pathlib import Path

import pytest
from invented import TOPICS, chat
from transcripts import transcript

from unbraid import Result, pairs

EXAMPLE = Path(__file__).parents[2] / "examples" / "help-channel.log"
COMMANDS = ["chunks", "qa", "dialogues"]


@pytest.fixture
def records(cli, tmp_path):
    """Run a command on rows whose links no model would choose."""
    rows = "ann: how do I mount a disk?\nben: ann: is the mirror down?\ncy > 0: ben: use mount"
    Result(transcript(rows)).write(tmp_path / "rows.jsonl")

    def run(command, *options):
        status, output, _ = cli(command, tmp_path / "rows.jsonl", *options)
        assert status == 0
        return list(map(json.loads, output.splitlines()))

    return run


def test_chunks(records):
    assert [chunk["message_ids"] for chunk in records("chunks")] == [["0", "2"], ["1"]]
    assert len(records("chunks", "--max-tokens", 16)) == 3


def test_qa(records):
    assert [len(each["answers"]) for each in records("qa")] == [1, 0]
    (waiting,) = records("qa", "--unanswered", "--older-than", "24h")
    assert waiting["question"]["author"] == "ben"
    assert records("qa", "--older-than", "99999d") == []


def test_a_pair_model_ranks_the_answers(cli, tmp_path, tiny_encoder):
    messages, parents = chat(200)
    for message, parent in zip(messages, parents, strict=True):
        message.reply_to = None if messages[parent] is message else messages[parent].id
    model = pairs.train(
        pairs.build(messages), "shcnn", tmp_path / "model", encoder=tiny_encoder, epochs=1
    )
    rows = transcript("ann: wifi?" + "".join(f"\nben > 0: {' '.join(each)}" for each in TOPICS))
    Result(rows).write(tmp_path / "rows.jsonl")
    found = json.loads(cli("qa", tmp_path / "rows.jsonl", "--ranker", tmp_path / "model")[1])
    scores = model.rank(rows[0], [rows[int(answer["id"])] for answer in found["answers"]])
    assert len(set(scores)) == len(TOPICS)
    assert scores == sorted(scores, reverse=True)


def test_dialogues(records):
    (dialogue,) = records("dialogues", "--assistant", "cy", "--pseudonymise")
    assert dialogue == {
        "messages": [
            {"role": "user", "content": "how do I mount a disk?"},
            {"role": "assistant", "content": "person2: use mount"},
        ]
    }


@pytest.mark.parametrize("command", COMMANDS)
def test_an_export_and_its_rows_give_the_same(cli, tmp_path, command):
    cli("split", EXAMPLE, "-o", tmp_path / "rows.jsonl")
    cli(command, tmp_path / "rows.jsonl", "-o", tmp_path / "out.jsonl")
    assert cli(command, EXAMPLE)[1] == (tmp_path / "out.jsonl").read_text() != ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(([command, "-o", "out.txt"], "use .jsonl") for command in COMMANDS),
        (["chunks", "--max-tokens", "0"], "positive"),
        (["qa", "--older-than", "soon"], "soon"),
        (["dialogues", "--assistant", "nobody"], "nobody"),
    ],
)
def test_bad_options_get_one_line(cli, arguments, cause):
    status, output, error = cli(*arguments, EXAMPLE)
    assert (status, output, len(error.splitlines())) == (2, "", 1)
    assert cause in error
