"""Thresholds, F1 and accuracy."""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np

from unbraid.linking.stretch import Array
from unbraid.metrics.counts import f1, ratio


@dataclass(frozen=True)
class PairScores:
    """All from 0 to 1, but for the count."""

    pairs: int
    threshold: float
    f1: float
    precision: float
    recall: float
    accuracy: float
    always_positive_f1: float
    """What calling every pair positive would score."""

    @classmethod
    def of(cls, probabilities: Array, labels: Array, threshold: float) -> Self:
        said = probabilities >= threshold
        precision, recall = ratio((said & labels).sum(), [said.sum(), labels.sum()])
        figures = (f1(precision, recall), precision, recall, (said == labels).mean())
        return cls(len(labels), threshold, *map(float, (*figures, f1(labels.mean(), np.ones(())))))

    def table(self) -> str:
        (_, count), *figures = asdict(self).items()
        lines = (f"{name:<20}{value:>9.3f}" for name, value in figures)
        return "\n".join([f"{'pairs':<20}{count:>9,}", *lines])


def best_threshold(probabilities: Array, labels: Array) -> float:
    """The threshold of the highest F1, half-way between two of the probabilities."""
    values, groups = np.unique(probabilities.astype(float), return_inverse=True)
    said, matched = (np.bincount(groups, each)[::-1].cumsum()[::-1] for each in (None, labels))
    best = int(np.argmax(matched / (said + labels.sum())))
    return float(values[best - 1 : best + 1].mean()) if best else 0.0
