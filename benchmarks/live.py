"""The latency and memory of `Threader.add` with a state file, on one core."""

import tempfile
import time
from pathlib import Path

import cyclopts
import numpy as np
import psutil
from chats import records

import unbraid
from unbraid.loading import DEFAULT_MODEL


def main(messages: int = 20_000, model: str = DEFAULT_MODEL) -> None:
    seconds = np.full((messages, 2), np.nan)  # Wall and CPU.
    megabytes = []
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder, "state")
        with unbraid.Threader(model, state) as threader:
            for at, record in enumerate(records(messages)):
                seconds[at] = timed(threader.add, record)
                if (at + 1) % (messages // 10) == 0:
                    megabytes.append(psutil.Process().memory_info().rss / 1e6)
        with unbraid.Threader(model, state) as threader:
            cold = timed(threader.add, record | {"id": "after a restart"})
        size = state.stat().st_size
    print("| ms a message | wall | CPU |\n|-|-|-|")
    for name, figures in {
        "median": np.median(seconds, axis=0),
        "99th percentile": np.percentile(seconds, 99, axis=0),
        "first in a cold channel": cold,
    }.items():
        print("| {} | {:.2f} | {:.2f} |".format(name, *1000 * figures))
    print("\nMB after each tenth:", *(f"{each:.0f}" for each in megabytes))
    print(f"last over first: {megabytes[-1] / megabytes[0]:.2f}")
    print(f"state: {size / messages:.0f} bytes a message")


def timed(add, record) -> np.ndarray:
    wall, cpu = time.perf_counter(), time.process_time()
    add(record)
    return np.array([time.perf_counter() - wall, time.process_time() - cpu])


cyclopts.run(main)
