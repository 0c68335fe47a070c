"""Untangle a group chat into replies and conversations."""

from unbraid import metrics
from unbraid.api import split
from unbraid.chat import Message, Row
from unbraid.errors import UnbraidError
from unbraid.live import Threader
from unbraid.loading import load_model
from unbraid.readers import read
from unbraid.result import Result

__all__ = [
    "Message",
    "Result",
    "Row",
    "Threader",
    "UnbraidError",
    "load_model",
    "metrics",
    "read",
    "split",
]
