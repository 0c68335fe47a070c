"""A terminal into which all that a page of the manual shows is typed, in order."""

import multiprocessing
import os
import re
import runpy
import shlex
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

SERVERS = {"unbraid serve": "127.0.0.1:8000", "dask scheduler": "127.0.0.1:8786"}
"""Where the manual says that each listens. Here it takes a free port, and later lines get that."""
PATIENCE = 300
BIN = Path(sys.executable).parent
SCRIPTS = {"python": [], "unbraid": [str(BIN / "unbraid")]}
ENVIRONMENT = {
    "PATH": os.pathsep.join([str(BIN), os.environ["PATH"]]),
    "HF_HUB_OFFLINE": "1",
    "no_proxy": "127.0.0.1",
}

# Each program is forked from a process that has made these slow imports once.
processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(
    ["unbraid.training", "transformers.models.bert.modeling_bert", "unbraid.cli"]
)


class Terminal(ExitStack):
    """Leaving it stops the servers that it started."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.addresses = folder, {}

    def python(self, code):
        (self.folder / "snippet.py").write_text(self.readdressed(code), "utf-8")
        self.fork(["snippet.py"])

    def shell(self, line):
        line = self.readdressed(line).replace("curl ", "curl --fail-with-body ")
        program, *arguments = shlex.split(os.path.expandvars(line))
        if server := next(filter(line.startswith, SERVERS), None):
            log = self.start(f"{line.rstrip(' &')} --port 0")
            self.addresses[SERVERS[server]] = self.address_in(log)
        elif line.endswith("&"):
            self.start(line.rstrip(" &"))
        elif program in SCRIPTS and not re.search("[|<>*&;]", line):
            self.fork([*SCRIPTS[program], *arguments])
        else:
            assert self.bash(line).wait(PATIENCE) == 0, line

    def readdressed(self, text):
        """A port that no server of this page opened is an error, and is never called."""
        return re.sub(r"127\.0\.0\.1:[1-9]\d*", lambda found: self.addresses[found[0]], text)

    def bash(self, line, output=None):
        process = subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", line],
            cwd=self.folder,
            env=os.environ | ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        self.callback(stop, process)
        return process

    def start(self, line):
        log = self.folder / f"{line.split()[1]}.log"
        self.bash(line, self.enter_context(log.open("w")))
        return log

    def address_in(self, log):
        deadline = time.monotonic() + 60
        while not (found := re.search(r"://(127\.0\.0\.1:\d+)\s", log.read_text())):
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        return found[1]

    def fork(self, arguments):
        process = processes.Process(target=run_script, args=(self.folder, arguments))
        process.start()
        self.callback(process.kill)
        process.join(PATIENCE)
        assert process.exitcode == 0, shlex.join(arguments)


def run_script(folder, arguments):
    os.chdir(folder)
    os.environ.update(ENVIRONMENT)
    sys.argv = arguments
    sys.path.insert(0, str(Path(arguments[0]).parent.resolve()))
    # Exporting takes ten seconds a network, and has tests of its own. Without it, PyTorch runs one.
    with patch("unbraid.training.storage.export"):
        runpy.run_path(arguments[0], run_name="__main__")


def stop(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
