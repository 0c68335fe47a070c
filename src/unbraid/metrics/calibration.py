"""Whether links that are given a `confidence` of p are right with probability p."""

import numpy as np

from unbraid.metrics.counts import Counts, Values, ratio

BINS = 10


def calibration_counts(confidence: Values, right: Values) -> Counts:
    """For each message, by how much its confidence overshoots, under the name of its bin."""
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    excess = {f"excess_{each}": (confidence - right) * (bins == each) for each in range(BINS)}
    return {"confident": np.ones(len(right)), **excess}


def calibration_error(totals: Counts) -> Values:
    """The expected calibration error, over bins of equal width."""
    return ratio(sum(abs(totals[f"excess_{each}"]) for each in range(BINS)), totals["confident"])
