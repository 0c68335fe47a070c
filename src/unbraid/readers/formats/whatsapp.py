"""WhatsApp's text export, from Android or iOS, in any locale."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from pathlib import PurePosixPath

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.readers import limits
from unbraid.readers.file import File
from unbraid.readers.format import Format, Job
from unbraid.readers.formats.whatsapp_wording import DELETED, EDITED, ENCRYPTION, EVENT, MEDIA
from unbraid.readers.stamps import decide_order, moment

_MARKS = "\u200e\u200f\u061c\ufeff\u202a\u202b\u202c\u202d\u202e\u2068\u2069"
_HEADER = re.compile(
    r"""~(?P<bracket>\[)?~
    (?P<day>\d{1,4}~[./-]\ ?\d\d?~[./-]\ ?\d{1,4})
    (?P<clock>[^\d\]:-]{1,14}\d\d?[:.]\d\d(?:[:.]\d\d)?[^\d\]:\u2013-]{,12}?)
    (?(bracket)\]\s?|(?:\s[\u2013-]
      |(?:(?<=\d)|(?<=[\s\d][AaPp][Mm])|(?<=m\.))(?P<colon>:))\s)  # not a colon after a name
    """.replace("~", f"[{_MARKS}]*"),
    re.VERBOSE,
)
_PLAIN_NAME = str.maketrans("\xa0\u202f\u2009\u2011", "   -", _MARKS)
_NO_MARKS = str.maketrans("", "", "\u200e\u200f\ufeff\u2068\u2069")
_QUOTE = re.compile('["“”„«»]')
_LABELLED = re.compile(r"\w+ ?:")  # As in `POLL:` and `Location:`.
_TITLE = re.compile(r"^(WhatsApp[ -]Chat( -| with| mit)|Chat de WhatsApp con) ", re.I)


def recognises(file: File) -> bool:
    """Some opening line is a header, and some header has a name or a notice after it."""
    lines = file.head.split("\n")
    if not any(map(_HEADER.match, lines[:10])):
        return False
    entries = (line[header.end() :] for line in lines if (header := _HEADER.match(line)))
    return any(": " in entry or ENCRYPTION.search(entry) for entry in entries)


def parse(job: Job) -> Iterator[Message]:
    (file,) = job.files
    title = _TITLE.sub("", file.path.parent.stem if file.stem == "_chat" else file.stem)
    channel, name = title or file.stem, file.path.name
    group = title
    for number, time, is_attachment, lines in _entries(file, job):
        author, text = _split("\n".join(lines).rstrip())
        is_marked = text.startswith("\u200e")
        if not text.isascii():
            caption, _, last = text.rpartition("\u200e")
            text = caption.rstrip() if caption.strip(_MARKS) and MEDIA.fullmatch(last) else text
            text = text.translate(_NO_MARKS)
        if text.endswith(">"):
            text = EDITED.sub("", text)
        if len(text) < 60 and DELETED.fullmatch(text):
            job.skipped["deleted"] += 1
            continue
        if author and number == 0 and (is_marked or len(text) > 60) and ENCRYPTION.search(text):
            group = author
            author = None
        elif media := MEDIA.match(text):
            text = text[media.end() :].strip()
        elif author and is_marked and not is_attachment and _is_event(author, text, group):
            author = None
        yield Message(
            channel, f"{name}:{number}", author, time, text, "message" if author else "system"
        )


def _entries(file: File, job: Job) -> Iterator[tuple[int, datetime, bool, list[str]]]:
    """Each header's line number and time, whether iOS marked it, and the lines under it."""
    order = job.options.date_order or decide_order(
        (header["day"] for _, _, header in _headed_lines(file) if header), file.name
    )
    entry, size = None, 0
    for number, line, header in _headed_lines(file):
        try:
            time = header and moment(header["day"], header["clock"], order)
        except ValueError as error:
            if job.options.date_order:
                raise UnbraidError(
                    f"{file.name}, line {number + 1}: {error}; give another --date-order"
                ) from error
            time = None
        if header and time:
            if entry:
                yield entry
            entry, size = (number, time, line[0] == "\u200e", [line[header.end() :]]), 0
        elif entry:
            entry[3].append(line)
            if (size := size + len(line) + 1) > limits.MESSAGE_BYTES:
                raise limits.too_long(f"{file.name}, line {entry[0] + 1}")
        elif line.strip():
            job.skipped["lines before the first message"] += 1
    if entry:
        yield entry


def _headed_lines(file: File) -> Iterator[tuple[int, str, re.Match[str] | None]]:
    """A header in another style than the first was pasted into a message."""
    style = None
    for number, line in enumerate(file.lines()):
        if header := _HEADER.match(line):
            style = style or header.group("bracket", "colon")
            header = header if header.group("bracket", "colon") == style else None
        yield number, line, header


def _split(entry: str) -> tuple[str | None, str]:
    """The author, unless this is a notice, and the text."""
    name, colon, text = entry.partition(": ")
    if not colon or "\n" in name:
        name, _, text = entry.partition("\n")
        if not name.endswith(":"):
            return None, entry
        name = name[:-1]
    author = _author(name) if len(name) < 200 else None
    return (author, text) if author else (None, entry)


@lru_cache(maxsize=4096)
def _author(name: str) -> str | None:
    if len(_QUOTE.findall(name)) % 2:  # The colon lay within a group's quoted title.
        return None
    return name.translate(_PLAIN_NAME).strip().removeprefix("~").strip()


def _is_event(author: str, text: str, group: str) -> bool:
    """iOS writes events under a name, with a mark that also opens polls and locations."""
    line = text.partition("\n")[0][:300].translate(_PLAIN_NAME)
    names_author = re.search(rf"(?<![a-zA-Z]){re.escape(author)}(?![a-zA-Z])", line)
    return not _LABELLED.match(line) and bool(author == group or names_author or EVENT.search(line))


def _attachments(file: File) -> PurePosixPath | None:
    folder = file.path.parent
    is_export = file.stem in ("_chat", folder.stem) or folder.suffix == ".zip"
    return folder if is_export and (file.stem == "_chat" or "WhatsApp" in file.stem) else None


FORMAT = Format(
    recognises,
    parse,
    is_ordered=True,
    group_of=lambda file: file.identity,
    attachments_of=_attachments,
)
