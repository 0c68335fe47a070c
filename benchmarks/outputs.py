"""The speed of each output, linking aside, and of the viewer in Chromium.

The rows are the Ubuntu training logs with their gold links, repeated under new channel names.
"""

import shutil
import tempfile
import time
from itertools import count, islice
from pathlib import Path

import cyclopts
import numpy as np
from gold import gold_rows
from msgspec.structs import replace

from unbraid import Result
from unbraid.evaluation import load_labelled
from unbraid.outputs import write_records, write_rows
from unbraid.outputs.chunks import chunks
from unbraid.outputs.dialogues import dialogues
from unbraid.outputs.questions import questions

# Scrolls 60 pixels a frame, and gives the milliseconds that each frame took.
SCROLL = """async () => {
  const log = document.getElementById("log"), frames = [];
  log.scrollTop = log.scrollHeight / 2;
  for (let before = performance.now(); frames.length < 300; log.scrollTop += 60) {
    await new Promise(requestAnimationFrame);
    frames.push(-before + (before = performance.now()));
  }
  return frames;
}"""


def main(
    sizes: tuple[int, int] = (100_000, 1_000_000),
    train: Path = Path("data/irc-disentanglement/train"),
) -> None:
    gold = [row for log in load_labelled([train]) for row in gold_rows(log).values()]
    copies = (replace(row, channel=f"{row.channel}/{copy}") for copy in count() for row in gold)
    rows = list(islice(copies, sizes[1]))
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.jsonl")
        jobs = {
            **{
                suffix: lambda rows, suffix=suffix: write_rows(rows, out.with_suffix(suffix))
                for suffix in (".jsonl", ".csv", ".parquet", ".html", ".convokit")
            },
            "pandas": lambda rows: Result(rows).to_pandas(),
            "Polars": lambda rows: Result(rows).to_polars(),
            "chunks": lambda rows: write_records(chunks(rows), out),
            "qa": lambda rows: write_records(questions(rows), out),
            "dialogues": lambda rows: write_records(dialogues(rows), out),
            "pseudonymised": lambda rows: write_records(dialogues(rows, pseudonymise=True), out),
        }
        print("| output | messages a second: {:,} | {:,} | ratio |\n|-|-|-|-|".format(*sizes))
        for name, job in jobs.items():
            job(rows[:100])  # Imports are not timed.
            small, large = (rate(job, rows[:size]) for size in sizes)
            print(f"| {name} | {small:,.0f} | {large:,.0f} | {large / small:.2f} |", flush=True)
        write_rows(rows[: sizes[0]], out.with_suffix(".html"))
        time_viewer(out.with_suffix(".html"))


def rate(job, rows) -> float:
    started = time.process_time()
    job(rows)
    return round(len(rows) / (time.process_time() - started), -3)


def time_viewer(path: Path) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content("<p>The browser's own start is not timed.")
        page.screenshot()
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        started = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("#log .message")
        opened = time.perf_counter() - started
        opening_cpu = cpu_seconds(tools)
        median, slow = np.percentile(page.evaluate(SCROLL), [50, 95])
        frame_cpu = (cpu_seconds(tools) - opening_cpu) / 300
    print(
        f"\nviewer, {path.stat().st_size / 1e6:.0f} MB: opens in {opened:.2f} s "
        f"({opening_cpu:.2f} s of CPU); a scrolled frame takes {median:.1f} ms, {slow:.1f} ms at "
        f"the 95th percentile ({1000 * frame_cpu:.1f} ms of CPU)"
    )


def cpu_seconds(tools) -> float:
    """Of the page's own process. Unlike the clock, it ignores what else the machine is doing."""
    metrics = tools.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")


if __name__ == "__main__":
    cyclopts.run(main)
