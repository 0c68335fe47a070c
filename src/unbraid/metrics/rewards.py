"""One number for each way of linking a stretch of chat: the rewards of reinforcement learning.

All take parent indexes, in which a start has its own index. `gold` is [message]. `predicted` is
[message] for a float, or [trajectory, message] for an array of one score a trajectory.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from unbraid.metrics.conversations import ari_counts, ari_score, sizes, vi_counts, vi_score
from unbraid.metrics.counts import Indexes, Values, ratio, summed
from unbraid.metrics.forest import roots
from unbraid.metrics.threads import Average, thread_counts, thread_score

BLOCK = 15_000
"""Parents scored at a time: few enough that the work stays in the processor's cache."""


def thread_fbcubed(
    predicted: ArrayLike, gold: ArrayLike, average: Average = "micro"
) -> float | Values:
    """Thread-level FBCubed, from 0 to 1.

    "micro" weighs a pair of messages by the threads that it shares (Bhukar et al. 2023); "macro"
    weighs all pairs alike (Amigó et al. 2009).
    """
    if average not in ("micro", "macro"):
        raise ValueError(f"average is {average!r}; choose 'micro' or 'macro'")

    def score(guess: Indexes, truth: Indexes) -> Values:
        return thread_score(summed(thread_counts(guess, truth, average)), average)

    return _each_trajectory(score, predicted, gold)


def adjusted_rand(predicted: ArrayLike, gold: ArrayLike) -> float | Values:
    """The conversations' adjusted Rand index: 1 at best, 0 by chance."""

    def score(guess: Indexes, truth: Indexes) -> Values:
        return ari_score(summed(ari_counts(*sizes(roots(guess), roots(truth)))))

    return _each_trajectory(score, predicted, gold)


def scaled_vi(predicted: ArrayLike, gold: ArrayLike) -> float | Values:
    """1 - (the conversations' variation of information) / log2(messages), from 0 to 1."""

    def score(guess: Indexes, truth: Indexes) -> Values:
        return vi_score(summed(vi_counts(*sizes(roots(guess), roots(truth)))))

    return _each_trajectory(score, predicted, gold)


def exact_f1(predicted: ArrayLike, gold: ArrayLike) -> float | Values:
    """F1 of the conversations, single messages aside, that are exactly right."""

    def score(guess: Indexes, truth: Indexes) -> Values:
        found, true, overlap = sizes(roots(guess), roots(truth))
        found_share, true_share = (found > 1) / found, (true > 1) / true
        matched = true_share * ((overlap == found) & (overlap == true))
        return ratio(2 * matched.sum(axis=1), found_share.sum(axis=1) + true_share.sum())

    return _each_trajectory(score, predicted, gold)


def _each_trajectory(
    score: Callable[[Indexes, Indexes], Values], predicted: ArrayLike, gold: ArrayLike
) -> float | Values:
    guess, truth = _parents(predicted), _parents(gold)
    if guess.shape[-1:] != truth.shape:
        raise ValueError(
            f"predicted parents have shape {guess.shape} and gold ones {truth.shape}; "
            "give both one parent a message"
        )
    rows, step = guess.reshape(-1, len(truth)), max(BLOCK // len(truth), 1)
    scores = np.concatenate([score(rows[i : i + step], truth) for i in range(0, len(rows), step)])
    return scores.reshape(guess.shape[:-1]) if guess.ndim > 1 else float(scores[0])


def _parents(indexes: ArrayLike) -> Indexes:
    parents = np.atleast_1d(indexes)
    if not parents.size:
        raise ValueError("there are no parents to score; give at least one message")
    own = np.arange(parents.shape[-1])
    if parents.dtype.kind not in "iu" or parents.min() < 0 or (parents > own).any():
        raise ValueError("a parent must be an earlier message's index, or its own for a start")
    return parents.astype(np.intp, copy=False)
