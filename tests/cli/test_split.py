import json
import subprocess
import sys
from pathlib import Path

import pytest

from unbraid.chat import ROW_FIELDS

EXAMPLE = Path(__file__).parents[2] / "examples" / "help-channel.log"


def test_the_example_comes_apart_by_who_asked(cli):
    status, printed, _ = cli("split", EXAMPLE, "--model", "fast", "-o", "-")
    rows = list(map(json.loads, printed.splitlines()))
    assert (status, tuple(rows[0]), len(rows)) == (0, ROW_FIELDS, 44)
    people = {}
    for row in rows:
        people.setdefault(row["conversation_id"], set()).add(row["author"])
    assert list(people.values()) == [
        {"marisol", "quill"},
        {"tobek", "hanne"},
        {"devraj", "oskar"},
        {"pim"},
        {"yuki_", "hanne", "bramble"},
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "chat.jsonl"),
        (b"", "empty"),
        (bytes(range(256)) * 9, "binary"),
        (b'{"author": "a", "text": "hi"}\n{"author": "b", "te\n{"text": "x"}\n', "line 2"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_output_alone(cli, tmp_path, content, cause):
    chat, output = tmp_path / "chat.jsonl", tmp_path / "rows.jsonl"
    output.write_text("precious")
    if content is not None:
        chat.write_bytes(content)
    status, printed, error = cli("split", chat, "-o", output)
    assert (status, printed, error.count("\n")) == (2, "", 1), error
    assert cause in error
    assert output.read_text() == "precious"
    assert {path.name for path in tmp_path.iterdir()} <= {chat.name, output.name}


def test_splitting_imports_nothing_heavy():
    code = (
        "import sys; from unbraid.cli import main; main(['split', sys.argv[1]]); "
        "assert not {'torch', 'scipy', 'pyarrow', 'pandas', 'transformers'} & set(sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-c", code, EXAMPLE], capture_output=True).returncode == 0
    )
