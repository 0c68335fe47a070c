"""Untangle a group chat into replies and conversations."""

from unbraid import metrics
from unbraid.api import load_model, split
from unbraid.chat import Message, Row
from unbraid.errors import UnbraidError
from unbraid.readers import read

__all__ = ["Message", "Row", "UnbraidError", "load_model", "metrics", "read", "split"]
