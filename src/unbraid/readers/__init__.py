"""Bytes to messages: containers, recognition, and one module for each format."""

from unbraid.readers.groups import Group, groups_in
from unbraid.readers.options import DateOrder, Options
from unbraid.readers.reading import Source, read, read_with
from unbraid.readers.records import to_message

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
