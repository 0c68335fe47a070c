"""Scoring a system against labelled logs."""

from unbraid.evaluation.labels import LabelledLog, load_labelled
from unbraid.evaluation.scoring import evaluate, parent_indexes, score

__all__ = ["LabelledLog", "evaluate", "load_labelled", "parent_indexes", "score"]
