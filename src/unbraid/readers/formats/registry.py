"""The list of formats. Each is imported only when it is tried."""

from importlib import import_module

from unbraid.readers.file import File
from unbraid.readers.format import Format

NAMES = ("reddit", "elsner", "irc", "table")


def load(name: str) -> Format:
    format: Format = import_module(f"unbraid.readers.formats.{name}").FORMAT
    return format


def recognise(file: File) -> str | None:
    return next((name for name in NAMES if load(name).recognises(file)), None)
