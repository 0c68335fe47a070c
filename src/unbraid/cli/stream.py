"""`unbraid stream`"""

import sys
from pathlib import Path

from unbraid.live import Threader
from unbraid.live.lines import thread_lines
from unbraid.live.threader import WARM_CHANNELS
from unbraid.loading import DEFAULT_MODEL


def stream(
    *, model: str = DEFAULT_MODEL, state: Path | None = None, warm_channels: int = WARM_CHANNELS
) -> None:
    """Place messages as they arrive: JSON Lines in, one row out for each line.

    Parameters
    ----------
    model
        A shipped model's name, or a model's folder.
    state
        A file that keeps every row, so that a restart goes on where the stream stopped.
    warm_channels
        How many channels stay in memory. Any other is rebuilt when it next speaks.
    """
    with Threader(model, state, warm_channels=warm_channels) as threader:
        thread_lines(threader, sys.stdin.buffer, sys.stdout.buffer)
