"""Bytes to messages: containers, recognition, and one module for each format."""

from unbraid.readers.format import Options
from unbraid.readers.reading import Group, Source, groups, read
from unbraid.readers.records import to_message

__all__ = ["Group", "Options", "Source", "groups", "read", "to_message"]
