"""One timing of a command, a Python statement or an HTTP route, each in a fresh process.

They run in a chat's folder, which holds `chat.jsonl`, the same as `list.json`, its opening as
`live.jsonl`, and the `rows.jsonl` that `split` made of it.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

from running import UNBRAID, request, serving

CALL = """
import json, os, sys, time, unbraid
model, *folders = sys.argv[1:]
for folder in folders:
    os.chdir(folder)
    {setup}
    started = time.perf_counter()
    {text}
    seconds = time.perf_counter() - started
print(seconds)
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Command:
    """From the start of the process to its exit."""

    text: str
    stdin: str = ""
    on_terminal: bool = False

    def time(self, model: str, chat: Path, warm_up: Path) -> Timing:
        arguments = [*UNBRAID, *shlex.split(self.text.format(model=model))]
        with (chat / (self.stdin or os.devnull)).open("rb") as stdin:
            return _run(arguments, self.on_terminal, cwd=chat, stdin=stdin)[0]


@dataclass(frozen=True)
class Call:
    """The statement alone, once it has run on other messages."""

    text: str
    setup: str = "pass"

    def time(self, model: str, chat: Path, warm_up: Path) -> Timing:
        code = CALL.format(setup=self.setup, text=self.text)
        timing, printed = _run([sys.executable, "-c", code, model, warm_up, chat])
        return timing._replace(seconds=float(printed))


@dataclass(frozen=True)
class Route:
    """The requests alone, once the server has answered others. Memory is that of its processes."""

    text: str
    body: str
    line_by_line: bool = False

    def time(self, model: str, chat: Path, warm_up: Path) -> Timing:
        with serving(f"--model={model}", "--max-body-mb=1000") as (server, address):
            connection = HTTPConnection(address, blocksize=2**16)
            self._send(connection, warm_up)
            started = time.perf_counter()
            self._send(connection, chat)
            seconds = time.perf_counter() - started
            return Timing(seconds, sum(_peak(each.pid) for each in [server, *server.children()]))

    def _send(self, connection: HTTPConnection, chat: Path) -> None:
        with (chat / self.body).open("rb") as file:
            for body in file if self.line_by_line else [file]:
                response = request(connection, self.text, body)
                while response.read(2**20):
                    pass


def _run(arguments: list, on_terminal: bool = False, **options) -> tuple[Timing, bytes]:
    """Also gives the end of its output. Linux counts our own peak as a child's, so hold no more."""
    ours, theirs = os.openpty() if on_terminal else os.pipe()
    with ExitStack() as resources:
        resources.callback(os.close, ours)
        notices = resources.enter_context(tempfile.TemporaryFile())
        started, printed = time.perf_counter(), b""
        process = subprocess.Popen(arguments, stdout=theirs, stderr=notices, **options)
        os.close(theirs)
        with suppress(OSError):  # How a terminal ends.
            while piece := os.read(ours, 2**16):
                printed = (printed + piece)[-100:]
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            notices.seek(0)
            sys.exit(f"{arguments} failed:\n{notices.read().decode()}")
        return Timing(time.perf_counter() - started, usage.ru_maxrss / 1000), printed


def _peak(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1000
