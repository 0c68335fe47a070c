"""`split` with `fast` over several processes, on ten times the input, and on many files."""

import hashlib
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import cyclopts
import psutil
from chats import records
from running import UNBRAID

from unbraid.outputs import write_records
from unbraid.outputs.batches import batches

app = cyclopts.App()


class Run(NamedTuple):
    messages: int
    jobs: int
    wall: float
    cpu: float
    main_cpu: float
    """Reading, shipping, decoding and writing, if there are workers."""
    largest_mb: float
    """The peak memory of its largest process."""
    total_mb: float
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


@app.command
def parts(messages: int = 1_000_000, jobs: int = 2) -> None:
    """Many IRC logs, which workers read themselves, to partitioned Parquet."""
    (run,) = measure([(messages, jobs)], many_logs)
    print(f"CPU time: {1e6 * run.cpu / messages:.0f} µs a message")
    print(f"of which the main process: {1e6 * run.main_cpu / messages:.1f} µs")


def one_channel(messages: int, folder: Path) -> list[str]:
    write_records(records(messages), folder / "chat.jsonl")
    return ["chat.jsonl", "-o", "out/rows.jsonl"]


def many_logs(messages: int, folder: Path) -> list[str]:
    (folder / "logs").mkdir()
    for number, log in enumerate(batches(records(messages), 10_000)):
        with (folder / "logs" / f"channel{number}.log").open("w") as file:
            for each in log:
                clock = time.strftime("%H:%M", time.gmtime(each["ts"]))
                print(f"[{clock}] <{each['author']}> {each['text']}", file=file)
    return ["logs", "--partitioned", "-o", "out/rows.parquet"]


def measure(settings: list[tuple[int, int]], prepare=one_channel) -> list[Run]:
    print("| messages | jobs | wall s | CPU s | main CPU s | MB | MB in all |\n|-|-|-|-|-|-|-|")
    runs = []
    for messages, jobs in settings:
        with tempfile.TemporaryDirectory() as name:
            (output := Path(name, "out")).mkdir()
            figures = watch([*prepare(messages, Path(name)), f"--jobs={jobs}"], name)
            runs.append(Run(messages, jobs, *figures, digest(output)))
        print("| {:,} | {} | {:.1f} | {:.1f} | {:.1f} | {:.0f} | {:.0f} |".format(*runs[-1]))
    print()
    return runs


def watch(arguments: list[str], folder: str) -> tuple[float, ...]:
    command = [*UNBRAID, "split", "--model=fast", *arguments]
    started, largest, total = time.perf_counter(), 0, 0
    with psutil.Popen(command, cwd=folder) as process:
        while process.status() != psutil.STATUS_ZOMBIE:
            with suppress(psutil.Error):
                sizes = [each.memory_info().rss / 1e6 for each in [process, *process.children()]]
                largest, total = max(largest, *sizes), max(total, sum(sizes))
            time.sleep(0.2)
        wall, cpu = time.perf_counter() - started, process.cpu_times()
    assert process.returncode == 0
    return wall, sum(cpu[:4]), sum(cpu[:2]), largest, total


def digest(folder: Path) -> bytes:
    with next(path for path in folder.rglob("*") if path.is_file()).open("rb") as rows:
        return hashlib.file_digest(rows, "sha256").digest()


app()
