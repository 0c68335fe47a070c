"""How far scores would move on another sample of the same chat.

Neighbouring messages share conversations and so share errors. Whole stretches are therefore
resampled, never single messages.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unbraid.evaluation.labels import LabelledLog
from unbraid.evaluation.scoring import Predicted, divided, message_counts
from unbraid.metrics.counts import Counts, Values

RESAMPLES = 2000
FEWEST_STRETCHES = 20
LONGEST_STRETCH = 250


class Interval(NamedTuple):
    """A figure and its 95% percentile interval."""

    value: float
    low: float
    high: float


def bootstrap(
    logs: Sequence[LabelledLog], predicted: Predicted, seed: int = 0
) -> dict[str, Interval]:
    """Each score with its interval."""
    return {name: _interval(draws) for name, draws in _resampled(logs, predicted, seed).items()}


def paired_bootstrap(
    logs: Sequence[LabelledLog],
    before: Sequence[Predicted],
    after: Sequence[Predicted],
    seed: int = 0,
) -> dict[str, Interval]:
    """Each score of `after` minus that of `before`, with both scored on the same resamples.

    Each side is a list of runs, such as training seeds, whose scores are averaged. The interval
    covers the sample of chat, not the sample of runs.
    """
    first, second = (_mean_resampled(logs, runs, seed) for runs in (before, after))
    return {name: _interval(second[name] - first[name]) for name in first if name in second}


def _mean_resampled(logs: Sequence[LabelledLog], runs: Sequence[Predicted], seed: int) -> Counts:
    scores = [_resampled(logs, run, seed) for run in runs]
    return {name: np.mean([run[name] for run in scores], axis=0) for name in scores[0]}


def _resampled(logs: Sequence[LabelledLog], predicted: Predicted, seed: int) -> Counts:
    """Each score [1 + resample]: first on the sample itself, then on each resample."""
    messages = sum(len(log.judged) for log in logs)
    stretches = min(max(FEWEST_STRETCHES, -(-messages // LONGEST_STRETCH)), messages)
    starts = np.arange(stretches) * messages // stretches
    even = np.full(stretches, 1 / stretches)
    drawn = np.random.default_rng(seed).multinomial(stretches, even, RESAMPLES)
    weights = np.vstack([np.ones(stretches), drawn])  # [1 + resample, stretch]
    counts = message_counts(logs, predicted)
    return divided({name: weights @ np.add.reduceat(counts[name], starts) for name in counts})


def _interval(draws: Values) -> Interval:
    return Interval(float(draws[0]), *np.percentile(draws[1:], [2.5, 97.5]).tolist())
