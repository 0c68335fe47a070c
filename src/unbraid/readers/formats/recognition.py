"""The list of formats, and which of them a file has. Each is imported only when it is tried."""

import re
from functools import cache
from importlib import import_module

from unbraid.errors import UnbraidError
from unbraid.readers.file import File
from unbraid.readers.format import Format
from unbraid.readers.options import Options

_JSON = (
    *("rows", "discord", "twitch", "matrix", "telegram", "zulip", "slack", "teams"),
    *("mattermost", "youtube", "reddit", "convokit"),
)
_TEXT = ("rows", "elsner", "irc", "whatsapp", "discord-csv")
_TABLES = ("csv", "tsv", "json", "jsonl", "parquet", "xlsx")  # What people call `table`.
NAMES = tuple(sorted({*_JSON, *_TEXT, "table"}))

_HTML = re.compile(r"(<\?xml[^>]*>\s*|<!--.*?-->\s*)?<(!doctype html|html)[\s>]", re.I | re.S)
_DISCORD_TEXT = re.compile(r"=+\s+Guild: ")
_CONTROLS = re.compile(r"[\x00\x05-\x08\x0e\x10\x12-\x15\x17-\x1a\ufffd]")
_EXPORT_AS_JSON = {
    "page_wrap": 'in Telegram Desktop, export again with the format "Machine-readable JSON"',
    "chatlog__": "in DiscordChatExporter, export again with the format JSON",
    "mx_": "in Element, export again with the format JSON",
}


@cache
def load(name: str) -> Format:
    if name not in NAMES:
        raise UnbraidError(f"{name}: is not a format; use one of {', '.join(NAMES)}")
    format: Format = import_module(f"unbraid.readers.formats.{name.replace('-', '_')}").FORMAT
    return format


def recognise(file: File, options: Options) -> str | None:
    """The name of the file's format, or None if it holds no chat."""
    if not file.head or is_html(file):
        return None
    if forced := options.format:
        forced = "table" if forced.lower() in _TABLES else forced.lower()
        recognises = load(forced).recognises
        if file.named or (forced != "table" and recognises(file)):
            return forced
    else:
        for name in _JSON if file.is_json else _TEXT:
            if load(name).recognises(file):
                return name
    from unbraid.readers.formats.table import holds_chat

    return "table" if forced in (None, "table") and holds_chat(file, options) else None


def is_html(file: File) -> bool:
    return bool(_HTML.match(file.head))


def unrecognised(file: File) -> UnbraidError:
    """Why a file holds no chat."""
    if not file.head:
        cause = "is empty; export the chat again"
    elif is_html(file):
        remedies = (remedy for sign, remedy in _EXPORT_AS_JSON.items() if sign in file.head)
        remedy = next(remedies, "export the chat again, and choose JSON, CSV or text as the format")
        cause = f"is an HTML export, which cannot be read; {remedy}"
    elif _DISCORD_TEXT.match(file.head):
        cause = f"is a text export, which cannot be read; {_EXPORT_AS_JSON['chatlog__']}"
    elif file.magic.startswith(b"\xd0\xcf\x11\xe0"):
        cause = "is an old or encrypted Office file; save it as plain .xlsx or as CSV"
    elif _CONTROLS.search(file.head) or file.magic.startswith(b"\x80"):
        cause = "is binary, not a chat; give an export, a log or a table"
    else:
        cause = "is in no known chat format; see docs/formats.md, or name one with --format"
    return UnbraidError(f"{file.name}: {cause}")
