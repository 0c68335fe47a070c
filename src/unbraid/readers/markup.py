"""Platforms' markup to plain text."""

import html
import re
from collections.abc import Iterable

_LINE_BREAK = re.compile(r"<br ?/?>\n?|</(?:p|div|li|pre|tr|h\d|blockquote)>\n?", re.I)
_TAG = re.compile(r"<[^<>]*>")


def unescape(text: str) -> str:
    """Undo the three escapes of Slack and Reddit. Any other entity was typed."""
    if "&" not in text:
        return text
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def from_html(markup: str) -> str:
    """What a platform's own HTML displays, with its line breaks."""
    return html.unescape(_TAG.sub("", _LINE_BREAK.sub("\n", markup))).replace("\xa0", " ").strip()


def mentioned_in(text: str, people: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """The ids of those `(id, spelling)` pairs that `text` holds, in its order.

    Platforms also list whoever was replied to, and that would give the reply away.
    """
    found = sorted((text.find(spelling), id) for id, spelling in people if spelling in text)
    return tuple(dict.fromkeys(id for _, id in found))
