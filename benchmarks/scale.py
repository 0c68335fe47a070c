"""`unbraid split` on one long channel: over several processes, and on ten times the input."""

import hashlib
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cyclopts
import psutil
from long_chat import records

from unbraid.outputs import write_records

app = cyclopts.App()


class Run(NamedTuple):
    messages: int
    jobs: int
    wall: float
    cpu: float
    main_cpu: float
    """Reading, shipping, decoding and writing, if there are workers."""
    megabytes: float
    """Of all its processes together, at the most."""
    digest: bytes


@app.command
def jobs(messages: int = 1_000_000, jobs: int = 2) -> None:
    """Several processes against one."""
    one, several = measure([(messages, 1), (messages, jobs)])
    print(f"speed-up: {one.wall / several.wall:.2f}; CPU time: {several.cpu / one.cpu:.2f} times")
    print(f"the main process's share of CPU time: {several.main_cpu / several.cpu:.1%}")
    print(f"identical output: {one.digest == several.digest}")


@app.command
def growth(messages: int = 10_000_000, jobs: int = 2) -> None:
    """`messages` against a tenth of them."""
    small, large = measure([(messages // 10, jobs), (messages, jobs)])
    print(f"time: {large.wall / small.wall:.1f} times; CPU time: {large.cpu / small.cpu:.1f} times")


def measure(settings: list[tuple[int, int]]) -> list[Run]:
    print("| messages | jobs | wall s | CPU s | main process's CPU s | MB |\n|-|-|-|-|-|-|")
    runs = []
    for messages, jobs in settings:
        runs.append(run(messages, jobs))
        print("| {:,} | {} | {:.1f} | {:.1f} | {:.1f} | {:.0f} |".format(*runs[-1]), flush=True)
    print()
    return runs


def run(messages: int, jobs: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "chat.jsonl"), Path(folder, "rows.jsonl")
        write_records(records(messages), source)
        command = [sys.executable, "-m", "unbraid", "split", source, "-o", output, f"--jobs={jobs}"]
        started, peak = time.perf_counter(), 0
        with psutil.Popen(command, stderr=subprocess.DEVNULL) as process:
            while process.status() != psutil.STATUS_ZOMBIE:
                with suppress(psutil.Error):
                    family = [process, *process.children()]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                time.sleep(0.2)
            wall, cpu = time.perf_counter() - started, process.cpu_times()
        with output.open("rb") as rows:
            digest = hashlib.file_digest(rows, "sha256").digest()
    return Run(messages, jobs, wall, sum(cpu[:4]), sum(cpu[:2]), peak / 1e6, digest)


app()
