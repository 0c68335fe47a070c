"""Scoring a system against labelled logs."""

from unbraid.evaluation.baselines import BASELINES
from unbraid.evaluation.intervals import Interval, bootstrap, paired_bootstrap
from unbraid.evaluation.labels import LabelledLog, load_labelled
from unbraid.evaluation.prediction import Prediction, parent_indexes, predict
from unbraid.evaluation.report import Report, compare
from unbraid.evaluation.scoring import evaluate, score

__all__ = [
    "BASELINES",
    "Interval",
    "LabelledLog",
    "Prediction",
    "Report",
    "bootstrap",
    "compare",
    "evaluate",
    "load_labelled",
    "paired_bootstrap",
    "parent_indexes",
    "predict",
    "score",
]
