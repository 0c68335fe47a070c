"""What the path of a text log says: its channel, and perhaps its day."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from unbraid.readers.file import File

_YEAR = r"((?:19|20)\d\d)"
_IN_NAME = re.compile(rf"(?<!\d){_YEAR}[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")
_IN_FOLDERS = re.compile(rf"/{_YEAR}[-/](\d\d)[-/](\d\d)(?=/[^/]*$|$)")
_DATE_FOLDERS = re.compile(rf"(/{_YEAR}([-/]\d\d){{0,2}})+$")
_EXCERPT = re.compile(r"_\d\d|.*\.(ascii|raw|tok)")
_WEECHAT_SERVER = re.compile(r"^irc\..+?\.(?=[#&])")


@dataclass(frozen=True)
class LogPath:
    folder: str
    channel: str
    day: datetime | None

    @classmethod
    def of(cls, file: File) -> "LogPath":
        """The channel is the name without its date, or else the folder's name.

        A corpus's excerpt, such as `2004-11-15_03.ascii.txt`, keeps its name and stands alone.
        """
        folder, name = _DATE_FOLDERS.sub("", str(file.path.parent)), file.stem
        if day := _day(date := _IN_NAME.search(name)):
            assert date
            before, after = name[: date.start()].rstrip("-_. "), name[date.end() :]
            if not _EXCERPT.fullmatch(after):
                name = (before.removesuffix(".log") + after).lstrip("-_. ")
        elif day := _day(date := _IN_FOLDERS.search(f"{file.path.parent}/{name}")):
            assert date
            name = name if date.end() < len(date.string) else ""
        if server := _WEECHAT_SERVER.match(name):
            folder, name = f"{folder}/{server[0]}", name[server.end() :]
        return cls(folder, name or folder.rpartition("/")[2] or file.stem, day)


def _day(date: re.Match[str] | None) -> datetime | None:
    if date:
        with suppress(ValueError):
            return datetime(int(date[1]), int(date[2]), int(date[3]))
    return None


def log_of(file: File) -> Hashable:
    """A value that the days of one log share."""
    path = LogPath.of(file)
    return (path.folder, path.channel) if path.day else file.identity


def distinct_names(files: Sequence[File]) -> list[str]:
    """The files' names, with as many of the folders above as it takes to tell them apart."""
    for length in range(1, max(len(file.path.parts) for file in files) + 1):
        names = ["/".join(file.path.parts[-length:]) for file in files]
        if len(set(names)) == len(files):
            return names
    return [f"{number}/{file.path.name}" for number, file in enumerate(files)]
