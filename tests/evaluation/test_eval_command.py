import json

import pytest

from unbraid.evaluation import load_labelled, score

GUESS = [0, 1, 0, 3, 4, 0, 4, 6]
GUESS_LINKS = "day:0 2 -\nday:3 3 -\nday:4 4 -\nday:0 5 -\nday:4 6 -\nday:6 7 -\n"
GUESS_CLUSTERS = "day:2 5\nday:3\nday:4 6 7\n"


@pytest.fixture
def report(cli):
    def run(*arguments):
        status, output, errors = cli("eval", *arguments, "--json")
        assert status == 0, errors
        return json.loads(output)

    return run


def rows_text(file, parents):
    rows = (
        {"channel": "day", "id": f"{file}:{i}", "author": "a", "time": None, "text": "hello"}
        | {"kind": "message", "reply_to": None, "thread": None}
        | {"parent_id": None if parent == i else f"{file}:{parent}", "conversation_id": f"{file}:0"}
        | {"confidence": 0.5, "link_source": "model"}
        for i, parent in enumerate(parents)
    )
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "text",
    [
        GUESS_LINKS,
        GUESS_LINKS.replace("day:", ""),
        "0 1 -\n" + GUESS_LINKS.replace("day:", ":"),
        rows_text("day.ascii.txt", GUESS),
        rows_text("day.raw.txt", GUESS),
    ],
)
def test_every_form_of_prediction_scores_and_is_written_alike(report, corpus, tmp_path, text):
    given, links, clusters = (tmp_path / name for name in ("given", "links", "clusters"))
    given.write_text(text)
    result = report(corpus, "--predicted", given, "--links-to", links, "--clusters-to", clusters)
    result["scores"].pop("calibration_error", None)  # Only rows have a confidence.
    assert result["scores"] == score(load_labelled([corpus]), [GUESS])
    assert result["labels"] == {"logs": 1, "messages": 6, "links": 7, "conversations": 4}
    assert (links.read_text(), clusters.read_text()) == (GUESS_LINKS, GUESS_CLUSTERS)


def test_clusters_get_conversation_scores_only(report, corpus, tmp_path):
    (tmp_path / "clusters").write_text(GUESS_CLUSTERS)
    scores = report(corpus, "--predicted", tmp_path / "clusters")["scores"]
    assert scores.items() < score(load_labelled([corpus]), [GUESS]).items()
    assert "vi" in scores
    assert "link_f1" not in scores


def test_the_table_sets_baselines_and_intervals_beside_the_scores(cli, corpus):
    _, output, _ = cli("eval", corpus, "--predicted", corpus / "day.annotation.txt", "--bootstrap")
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert "predicted 95% interval previous_message time_gap last_other_speaker" in lines
    assert "link_accuracy 100.00 100.00 to 100.00 16.67 16.67 16.67" in lines


def test_lines_without_a_prediction_count_as_wrong_and_are_reported(cli, corpus, tmp_path):
    (tmp_path / "few").write_text("0 2 -\n")
    _, output, errors = cli("eval", corpus, "--predicted", tmp_path / "few", "--json")
    assert json.loads(output)["scores"]["link_recall"] == pytest.approx(100 / 7)
    assert "5 lines of day have no prediction" in errors


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("night:0 2 -\n", [], "nothing is predicted for day"),
        ("0 2 -\n0 80 -\n", [], "given, line 2: points to line 80"),
        (rows_text("day.ascii.txt", GUESS[:-1]), [], "no row for message day.ascii.txt:7"),
        ("[10:00] <ann> hello\n", [], "holds no predictions"),
        ("", [], "holds no predictions"),
        (GUESS_CLUSTERS, [], "clusters hold no links"),
        ("0 2\n0 5\n", [], "end the line with ` -` if it is a link"),
        (GUESS_LINKS, ["--model", "fast"], "--predicted runs no model"),
        (GUESS_LINKS, ["--channel", "dya"], "the nearest are day"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(cli, corpus, tmp_path, text, flags, cause):
    given, kept = tmp_path / "given", tmp_path / "kept"
    given.write_text(text)
    kept.write_text("as it was")
    status, output, errors = cli("eval", corpus, "--predicted", given, "--links-to", kept, *flags)
    assert (status, output, errors.count("\n"), kept.read_text()) == (2, "", 1, "as it was")
    assert cause in errors


def test_two_answers_for_one_log_are_not_merged(cli, corpus):
    links = ["--predicted", corpus / "day.annotation.txt"]
    status, _, errors = cli("eval", *links, *links, corpus)
    assert status == 2
    assert "a second file for day" in errors


def test_the_model_scores_as_the_rows_that_split_writes(cli, report, corpus, tmp_path):
    cli("split", corpus / "day.ascii.txt", "-o", tmp_path / "rows.jsonl")
    written = report(corpus, "--predicted", tmp_path / "rows.jsonl")
    assert report(corpus)["scores"] == written["scores"]


def test_an_exports_own_links_never_reach_the_model(report, export, tmp_path):
    def links(*extras):
        report(export(*extras), "--links-to", tmp_path / "links")
        return (tmp_path / "links").read_text()

    to_first = links({}, *[{"reply_to": "0"}] * 7)
    assert to_first == links({}, *({"reply_to": str(i), "thread": str(i % 2)} for i in range(7)))
