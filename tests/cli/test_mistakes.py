"""What goes wrong at a command line, whichever the command."""

import signal
import subprocess
import sys
import time

import pytest

CHAT = '{"user": "ann", "text": "hello?", "kept only here": 1}\n'


@pytest.fixture
def export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "chat.jsonl").write_text(CHAT)
    (tmp_path / "link.jsonl").symlink_to("chat.jsonl")
    return tmp_path / "chat.jsonl"


@pytest.mark.parametrize(
    "command",
    [
        *(f"{name} chat.jsonl -o chat.jsonl" for name in ("read", "chunks", "qa", "dialogues")),
        "split chat.jsonl -o link.jsonl",
        "split . -o chat.jsonl",
        "eval chat.jsonl --links-to chat.jsonl",
        "pairs predict model chat.jsonl -o chat.jsonl",
    ],
)
def test_no_output_replaces_an_input(cli, export, command):
    status, _, error = cli(*command.split())
    assert (status, error.count("\n"), export.read_text()) == (2, 1, CHAT)
    assert "also being read" in error


def test_a_page_may_be_written_again_into_the_input_folder(cli, export):
    assert [cli("split", ".", "-o", "chat.html")[0] for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(
    ("command", "help"),
    [("stream chat.jsonl", "stream"), ("pairs build --fast", "pairs build"), ("chat.jsonl", "")],
)
def test_a_wrong_argument_points_to_the_help(cli, command, help):
    status, _, error = cli(*command.split())
    assert (status, error.count("\n")) == (2, 1)
    assert f"{help} --help" in error


def unbraid(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-m", "unbraid", *arguments], **pipes)


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15)])
def test_a_stopped_command_leaves_nothing_behind(tmp_path, stop, status):
    with unbraid("read", "-", "-o", tmp_path / "out.jsonl") as process:
        while process.poll() is None and not any(tmp_path.rglob("out.jsonl")):
            time.sleep(0.05)
        process.send_signal(stop)
        assert (process.wait(60), process.stderr.read()) == (status, b"")
    assert list(tmp_path.iterdir()) == []


def test_a_closed_pipe_is_no_error():
    with unbraid("read", "-") as process:
        process.stdout.close()
        _, error = process.communicate(b"<ann> hello\n" * 5000, timeout=60)
    assert (process.returncode, error) == (0, b"")
