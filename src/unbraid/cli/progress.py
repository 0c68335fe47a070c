"""A progress bar for work that turns out to be long."""

import sys
from collections.abc import Iterable, Iterator
from operator import length_hint
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

PATIENCE = 1.0
"""Seconds of work before the bar appears."""


def with_progress(items: Iterable[T], unit: str = "messages") -> Iterable[T]:
    """The same items, counted on standard error if that is a terminal."""
    return _counted(items, unit) if sys.stderr.isatty() else items


def _counted(items: Iterable[T], unit: str) -> Iterator[T]:
    total = length_hint(items) or None
    remaining = enumerate(items, 1)
    started = monotonic()
    for done, item in remaining:  # noqa: B007 (the bar starts from `done`)
        yield item
        if monotonic() - started > PATIENCE:
            break
    else:
        return

    from rich.console import Console
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table

    def bar() -> Table:
        rate = done / (monotonic() - started)
        line = Table.grid(padding=(0, 1))
        line.add_row(ProgressBar(total, done, width=30), f"{done:,} {unit}, {rate:,.0f} a second")
        return line

    console = Console(stderr=True)
    with Live(get_renderable=bar, console=console, transient=True, redirect_stdout=False):
        for done, item in remaining:  # noqa: B007 (the bar's thread reads `done`)
            yield item
