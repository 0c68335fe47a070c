"""How fast the viewer opens and scrolls in Chromium."""

import shutil
import tempfile
import time
from pathlib import Path

import cyclopts
import numpy as np
from chats import records
from playwright.sync_api import sync_playwright

import unbraid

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


def main(messages: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        unbraid.split(records(messages), "fast").write(page := Path(folder, "chat.html"))
        time_viewer(page)


def time_viewer(path: Path) -> None:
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
