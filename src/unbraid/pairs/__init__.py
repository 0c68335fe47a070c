"""The message-pair tasks of Chang et al.: same-thread and direct-reply classification."""

from unbraid.pairs.api import ScoredPair, evaluate, load_model, predict, question_answers, train
from unbraid.pairs.building import build
from unbraid.pairs.scores import PairScores
from unbraid.pairs.sets import Pairs, PairSet

__all__ = [
    "PairScores",
    "PairSet",
    "Pairs",
    "ScoredPair",
    "build",
    "evaluate",
    "load_model",
    "predict",
    "question_answers",
    "train",
]
