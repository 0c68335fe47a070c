import csv
import io
import json
from datetime import UTC, datetime, timedelta, timezone

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from transcripts import hostile_rows, row, transcript

import unbraid
from unbraid import Message, Result
from unbraid.chat import MESSAGE_FIELDS, ROW_FIELDS
from unbraid.outputs import write_jsonl

PASTED_LOG = "see:\n" + "[14:02] <ben> hello\n" * 30


@pytest.fixture
def result():
    first, empty, system = transcript("ann: hello\nben > 0:\n*: ann left", channel="")
    india = datetime(2024, 3, 16, 9, 0, 1, 250_000, timezone(timedelta(hours=5.5)))
    return Result(
        [
            replace(first, time=india, confidence=0.123456789, author_id="U1", thread="0"),
            replace(empty, time=datetime(2024, 3, 16, 9, tzinfo=UTC), link_source="native"),
            replace(system, time=None),
            *hostile_rows(),
        ]
    )


def dicts(rows):
    return [each.to_dict() for each in rows]


def test_json_lines_hold_exactly_the_public_fields(result):
    file = io.BytesIO()
    write_jsonl([Message(id="1", clock=5.0), *result], file)
    text = file.getvalue().decode()
    message, *rows = map(json.loads, text.splitlines())
    assert tuple(message) == MESSAGE_FIELDS
    assert set(map(tuple, rows)) == {ROW_FIELDS}
    assert rows == dicts(result)
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".parquet"])
def test_rows_read_back_unchanged(result, tmp_path, suffix):
    result.write(tmp_path / f"out{suffix}")
    assert dicts(unbraid.read(tmp_path / f"out{suffix}")) == dicts(result)


@given(st.lists(st.text() | st.just(PASTED_LOG), min_size=1, max_size=4))
def test_any_text_survives_csv(tmp_path_factory, texts):
    rows = []
    for text in texts:
        rows.append(row(rows, "ann", text))
    Result(rows).write(path := tmp_path_factory.getbasetemp() / "any.csv")
    assert dicts(unbraid.read(path)) == dicts(rows)


def test_no_csv_cell_is_a_formula(result, tmp_path):
    result.write(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *lines = csv.reader(file)
    assert (tuple(header), len(lines)) == (ROW_FIELDS, len(result))
    assert not [cell for line in lines for cell in line if cell.lstrip().startswith(tuple("=+-@"))]


def test_parquet_holds_what_json_lines_do(result, tmp_path):
    result.write(tmp_path / "out.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist() == dicts(result)


def test_dataframes_hold_what_json_lines_do(result):
    pytest.importorskip("pandas"), pytest.importorskip("polars")
    assert result.to_polars().to_dicts() == dicts(result)
    assert json.loads(result.to_pandas().to_json(orient="records")) == dicts(result)
    assert tuple(Result([]).to_pandas().columns) == ROW_FIELDS


def test_convokit_ids_are_unique_across_channels(tmp_path):
    lines = "ann: hello\nben > 0: hi\n*: ann left"
    Result(transcript(lines, "#a") + transcript(lines, "b/c")).write(tmp_path / "chat.convokit")
    files = {path.name: path.read_text() for path in (tmp_path / "chat.convokit").iterdir()}
    said = list(map(json.loads, files["utterances.jsonl"].splitlines()))
    assert [(each["id"], each["reply-to"], each["conversation_id"]) for each in said[1::3]] == [
        ("#a/1", "#a/0", "#a/0"),
        ("b%2Fc/1", "b%2Fc/0", "b%2Fc/0"),
    ]
    assert said[0]["timestamp"] == 1_710_579_600
    assert set(json.loads(files["speakers.json"])) == {each["speaker"] for each in said}
    assert json.loads(files["conversations.json"])["b%2Fc/2"] == {"channel": "b/c"}
