"""How the experiments print their figures."""

from collections.abc import Iterable, Sequence

import numpy as np


def mean_and_spread(values: Sequence[float]) -> str:
    """The spread is the standard deviation over seeds."""
    spread = f" ± {np.std(values, ddof=1):.1f}" if len(values) > 1 else ""
    return f"{np.mean(values):.1f}{spread}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Markdown, each row as soon as it is known."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
