"""One module for each format."""

from unbraid.readers.formats.registry import NAMES, load, recognise

__all__ = ["NAMES", "load", "recognise"]
