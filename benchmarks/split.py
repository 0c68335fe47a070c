"""The whole `unbraid split` command on one core: a large chat, and a small one from a cold start.

Usage: python benchmarks/split.py [CHAT] [--model NAME_OR_DIR]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLE = Path(__file__).parent.parent / "examples" / "help-channel.log"


def run(*arguments: object) -> tuple[float, float]:
    """Seconds from process start to exit, and peak megabytes."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chat", nargs="?", default="data/irc-zig.jsonl.gz")
    parser.add_argument("--model", default="fast")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # For the bare import below.
    split = ("-m", "unbraid", "split", "--model", options.model, "--jobs", 1)

    with tempfile.TemporaryDirectory() as folder:
        rows, small = Path(folder, "rows.jsonl"), Path(folder, "small.log")
        reading, _ = run("-m", "unbraid", "read", options.chat, "-o", rows)
        seconds, megabytes = run(*split, options.chat, "-o", rows)
        with rows.open("rb") as lines:
            count = sum(1 for _ in lines)
        print(
            f"{count:,} messages: {count / seconds:,.0f} a second in {megabytes:.0f} MB, "
            f"{seconds / reading:.1f} times as long as reading and writing alone"
        )

        small.write_text("".join((EXAMPLE.read_text().splitlines(keepends=True) * 3)[:100]))
        imports = statistics.median(run("-c", "import numpy, onnxruntime")[0] for _ in range(7))
        seconds = statistics.median(run(*split, small)[0] for _ in range(7))
        print(
            f"100 lines: {seconds:.2f} s from start to exit, "
            f"{seconds / imports:.1f} times as long as importing NumPy and ONNX Runtime"
        )


if __name__ == "__main__":
    main()
