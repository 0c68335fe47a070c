"""Every metric is a formula over sums of per-message counts.

Counts therefore add across logs and can be resampled, and the division comes last.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Indexes = NDArray[np.intp]
Values = NDArray[Any]
Counts = Mapping[str, Values]
"""Named counts: one a message, or their totals."""


def summed(counts: Counts) -> Counts:
    """The totals over the last axis."""
    return {name: values.sum(axis=-1) for name, values in counts.items()}


def ratio(part: ArrayLike, whole: ArrayLike) -> Values:
    """`part / whole`, and 0 where there is no whole."""
    return np.asarray(np.divide(part, np.where(whole, whole, np.inf)))


def f1(precision: Values, recall: Values) -> Values:
    return ratio(2 * precision * recall, precision + recall)


def precision_recall_f1(name: str, totals: Counts) -> Counts:
    """The three scores of the totals `<name>_matched`, `<name>_predicted` and `<name>_gold`."""
    precision = ratio(totals[f"{name}_matched"], totals[f"{name}_predicted"])
    recall = ratio(totals[f"{name}_matched"], totals[f"{name}_gold"])
    return {
        f"{name}_precision": precision,
        f"{name}_recall": recall,
        f"{name}_f1": f1(precision, recall),
    }
