"""Thread-level FBCubed (Bhukar et al. 2023, equations 5 to 7).

A thread is a path from a root to a leaf. Two messages share as many threads as the later one has
leaves below it if the earlier is its ancestor, and none otherwise; so no thread is ever listed.
"""

from typing import Literal

import numpy as np

from unbraid.metrics.counts import Counts, Indexes, Values, f1, ratio
from unbraid.metrics.forest import Forest

Average = Literal["micro", "macro"]


def thread_counts(predicted: Indexes, gold: Indexes, average: Average) -> Counts:
    """Each message's precision and recall, from parent indexes [..., message] and [message]."""
    guess, truth = Forest.of_messages(predicted), Forest.of_messages(gold)
    guess_leaves, truth_leaves = guess.leaves(), truth.leaves()
    both, shared_leaves = _PairSums(guess.agreement(truth)), np.minimum(guess_leaves, truth_leaves)
    if average == "micro":
        shared = both(shared_leaves)
        precision = shared / _PairSums(guess)(guess_leaves)
        recall = shared / _PairSums(truth)(truth_leaves)
    else:
        precision = both(shared_leaves / guess_leaves) / _PairSums(guess).pairs()
        recall = both(shared_leaves / truth_leaves) / _PairSums(truth).pairs()
    return {
        "thread_messages": np.ones(precision.shape[-1]),
        f"{average}_precision": precision,
        f"{average}_recall": recall,
    }


def thread_score(totals: Counts, average: Average) -> Values:
    harmonic_mean = f1(totals[f"{average}_precision"], totals[f"{average}_recall"])
    return ratio(harmonic_mean, totals["thread_messages"])


class _PairSums:
    """For each message, a sum over the messages that share a thread with it, itself included."""

    def __init__(self, forest: Forest) -> None:
        self.forest, self.ancestors = forest, forest.ancestors()

    def __call__(self, weights: Values) -> Values:
        """[..., node] to [..., message]. A pair has the weight of its later message."""
        return (self.ancestors * weights + self.forest.sum_below(weights))[..., 1:]

    def pairs(self) -> Values:
        return self(np.ones(self.ancestors.shape))
