"""The benchmark of everything runs through each interface, and fills its table."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parent.parent / "benchmarks" / "everything.py"


@pytest.mark.skipif(sys.platform != "linux", reason="it reads memory from /proc")
def test_each_interface_gets_a_row(data, tmp_path):
    (tmp_path / "data").symlink_to(data)
    options = ["--sizes", "20", "--models", "fast", "--features", "split", "qa"]
    table = subprocess.check_output([sys.executable, SCRIPT, *options], cwd=tmp_path, text=True)
    cells = dict(re.findall(r"`(.+)` \| \w* \| [\d,.]+ ms · ([\d,.]+)× · \d+ \|", table))
    assert list(cells) == [
        "unbraid split chat.jsonl -o rows.jsonl",
        "unbraid.split('chat.jsonl', model)",
        "POST /export/rows",
        "unbraid qa rows.jsonl",
        "result.qa()",
    ]
    assert cells["unbraid split chat.jsonl -o rows.jsonl"] == "1"
