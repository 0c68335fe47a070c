"""Bytes to messages: containers, recognition, and one module for each format."""

from unbraid.readers.groups import Group, groups_in
from unbraid.readers.memory import to_message
from unbraid.readers.options import DateOrder, Options
from unbraid.readers.reading import Source, read, read_with

__all__ = [
    "DateOrder",
    "Group",
    "Options",
    "Source",
    "groups_in",
    "read",
    "read_with",
    "to_message",
]
