"""One module for each format."""

from unbraid.readers.formats.recognition import NAMES, is_html, load, recognise, unrecognised

__all__ = ["NAMES", "is_html", "load", "recognise", "unrecognised"]
