import pytest
from transcripts import transcript

from unbraid import UnbraidError
from unbraid.outputs import write_records, write_rows

ROWS = transcript("ann: hello\nben > 0: hi")
SUFFIXES = [".jsonl", ".csv", ".parquet", ".html", ".convokit"]


def never_drawn():
    pytest.fail("the work was started")
    yield


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("out.xlsx", r"use \.jsonl, \.csv"),
        ("out", r"use \.jsonl, \.csv"),
        ("missing/out.csv", "cannot be written"),
        ("folder.html", "already there"),
        ("folder.convokit", "already there"),
        ("file.convokit", "already there"),
    ],
)
def test_a_bad_target_is_refused_before_the_work(tmp_path, name, cause):
    for kept in ("folder.html/notes", "folder.convokit/notes", "file.convokit"):
        (tmp_path / kept).parent.mkdir(exist_ok=True)
        (tmp_path / kept).touch()
    with pytest.raises(UnbraidError, match=cause):
        write_rows(never_drawn(), tmp_path / name)


def test_other_records_go_only_to_json_lines(tmp_path):
    with pytest.raises(UnbraidError, match=r"use \.jsonl$"):
        write_records(never_drawn(), tmp_path / "out.csv")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_leaves_the_old_output(tmp_path, suffix):
    def failing():
        yield from ROWS * 2000
        raise UnbraidError("broken line")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    write_rows(ROWS, tmp_path / f"out{suffix}")
    before = contents()
    with pytest.raises(UnbraidError, match="broken line"):
        write_rows(failing(), tmp_path / f"out{suffix}")
    assert contents() == before


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_rows_and_a_capital_extension_are_fine(tmp_path, suffix):
    write_rows([], target := tmp_path / f"OUT{suffix.upper()}")
    assert list(tmp_path.iterdir()) == [target]
