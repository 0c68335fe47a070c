"""What the path of a text log says: its channel, and perhaps its day."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from unbraid.readers.file import File

_YEAR = r"((?:19|20)\d\d)"
_IN_NAME = re.compile(rf"(?<!\d){_YEAR}[-_.]?(\d\d)[-_.]?(\d\d)(?!\d)")
_IN_FOLDERS = re.compile(rf"/{_YEAR}[-/](\d\d)[-/](\d\d)(?=/[^/]*$|$)")
_DATE_FOLDERS = re.compile(rf"(/{_YEAR}([-/]\d\d){{0,2}})+$")
_WEECHAT_SERVER = re.compile(r"^irc\..+?\.(?=[#&])")


@dataclass(frozen=True)
class LogPath:
    folder: str
    channel: str
    day: datetime | None

    @classmethod
    def of(cls, file: File) -> "LogPath":
        """A date that ends the name, or precedes a `#channel`, marks one day of a longer log.

        Any other name, such as a corpus's `2004-11-15_03.ascii.txt`, is a log of its own.
        """
        folder, name = _DATE_FOLDERS.sub("", str(file.path.parent)), file.stem
        if day := _day(date := _IN_NAME.search(name)):
            assert date
            before, after = name[: date.start()], name[date.end() :].lstrip("-_. ")
            if not after or after.startswith("#"):
                name = after or before.rstrip("-_. ").removesuffix(".log")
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


def log_of(file: File) -> str:
    path = LogPath.of(file)
    return f"{path.folder}/{path.channel}" if path.day else str(file.path)


def by_day(files: Sequence[File]) -> list[tuple[File, LogPath, str]]:
    """The files of one log in order, each with the shortest end of its path that tells it apart."""
    for length in range(1, max(len(file.path.parts) for file in files) + 1):
        names = ["/".join(file.path.parts[-length:]) for file in files]
        if len(set(names)) == len(files):
            break
    days = zip(files, map(LogPath.of, files), names, strict=True)
    return sorted(days, key=lambda day: day[1].day or datetime.min)
