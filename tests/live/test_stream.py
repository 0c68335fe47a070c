import io
import json
import subprocess
import sys

import pytest
from tangled import as_lines, tangled

import unbraid
from unbraid.readers import limits


def start(*arguments):
    command = [sys.executable, "-m", "unbraid", "stream", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def test_rows_come_at_once_and_stand_after_a_kill(tmp_path):
    messages = tangled(150)
    lines = as_lines(messages).splitlines(keepends=True)
    expected = [row.to_dict() for row in unbraid.split(messages, look_ahead=False)]
    for first, last in [(0, 40), (40, 90)]:
        with start("--state", tmp_path / "state") as stream:
            for at in range(first, last):
                stream.stdin.write(lines[at])
                assert json.loads(stream.stdout.readline()) == expected[at]
            stream.stdin.write(b"".join(lines[last : last + 30]))
            stream.stdout.readline()
            stream.kill()
    edited = [line.replace(b'"text":"', b'"text":"edited ') for line in lines[:90]]
    with start("--state", tmp_path / "state") as stream:
        output, _ = stream.communicate(b"".join(edited + lines[90:]), timeout=60)
    assert list(map(json.loads, output.splitlines())) == expected


def test_a_row_does_not_wait_for_the_end_of_the_next_line():
    with start() as stream:
        stream.stdin.write(b'{"id": 1, "text": "hello"}\n{"id": 2, "te')
        assert json.loads(stream.stdout.readline())["id"] == "1"
        stream.stdin.write(b'xt": "hi"}\n')
        assert json.loads(stream.stdout.readline())["text"] == "hi"


@pytest.mark.parametrize("read_bytes", [1, 50, 2**16])
def test_a_malformed_line_is_reported_and_the_stream_goes_on(cli, monkeypatch, read_bytes):
    monkeypatch.setattr("unbraid.live.lines._READ_BYTES", read_bytes)
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)
    bad = [b"{oops", b"[1]", b"{}", b"\xff\xfe", b"[" * 900, b"x" * 2500]
    bad += [b'{"text": "a", "time": "soon"}', b'{"text": "a", "ts": 1e300}']
    good = [b'{"id": 1, "text": "caf\xe9"}\r', b'{"id": 2, "text": "\\ud83d"}']
    given = b"\n".join([b"\xef\xbb\xbf" + good[0], *bad, b" ", good[1]])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
    status, output, notices = cli("stream")
    assert status == 0
    assert [json.loads(line)["id"] for line in output.splitlines()] == ["1", "2"]
    places = [line.split(": ")[1] for line in notices.splitlines()]
    assert places == [f"standard input, line {2 + at}" for at in range(len(bad))]
