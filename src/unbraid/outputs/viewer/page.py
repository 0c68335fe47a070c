"""Rows, style and scripts put together. Chat text reaches the page only as JSON data."""

import hashlib
import html
from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template

import msgspec

from unbraid.chat import Row, spoken_conversations
from unbraid.outputs.escaping import printable_lines
from unbraid.outputs.questions import Question, question_of
from unbraid.outputs.stamps import stamp

_SCRIPTS = ("chat.js", "list.js", "log.js", "app.js")
_NOTEBOOK_ROWS = 5_000


def render_html(rows: Iterable[Row]) -> str:
    """The whole page. Its content security policy lets it run only its script and load nothing."""
    script = "\n".join(map(_asset, _SCRIPTS))
    data = msgspec.json.encode(_columns(list(rows))).replace(b"<", rb"\u003c")
    return Template(_asset("page.html")).substitute(
        style=_asset("style.css"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=data.decode(),
    )


def write_html(rows: Iterable[Row], path: Path) -> None:
    path.write_bytes(render_html(rows).encode())


def notebook_html(rows: Sequence[Row]) -> str:
    """The page in a sandboxed frame, with few enough rows to keep a notebook small."""
    page = html.escape(render_html(rows[:_NOTEBOOK_ROWS]))
    frame = (
        f'<div><iframe srcdoc="{page}" sandbox="allow-scripts" title="Conversations" '
        'style="width: 100%; height: 600px; border: 0"></iframe></div>'
    )
    if len(rows) <= _NOTEBOOK_ROWS:
        return frame
    return (
        f"{frame}<p>The first {_NOTEBOOK_ROWS:,} of {len(rows):,} messages. "
        'For all of them, use <code>.write("chat.html")</code>.</p>'
    )


def _columns(rows: list[Row]) -> dict[str, object]:
    """What chat.js reads. Rows, conversations, names and channels are referred to by index."""
    places = {id(row): place for place, row in enumerate(rows)}
    parents, talk_of = [-1] * len(rows), [-1] * len(rows)
    talks = []
    for number, talk in enumerate(spoken_conversations(rows)):
        members = [places[id(row)] for row in talk]
        for place, parent in zip(members, talk.parents(), strict=True):
            talk_of[place] = number
            parents[place] = -1 if parent is None else members[parent]
        found = question_of(talk)
        opening = places[id(found.question)] if found else members[0]
        best = places[id(found.answers[0])] if found and found.answers else -1
        talks.append((opening, best, _status(found)))
    names: dict[str, int] = {}
    channels: dict[str, int] = {}
    return {
        "talks": talks,
        "talk": talk_of,
        "parent": parents,
        "author": [names.setdefault(row.author or "", len(names)) for row in rows],
        "channel": [channels.setdefault(row.channel, len(channels)) for row in rows],
        "stamp": list(map(stamp, rows)),
        "text": [printable_lines(row.text) for row in rows],
        "confidence": [int(100 * row.confidence) for row in rows],
        "bots": [place for place, row in enumerate(rows) if row.kind == "bot"],
        "names": list(map(printable_lines, names)),
        "channels": list(map(printable_lines, channels)),
    }


def _status(found: Question | None) -> str:
    if found is None:
        return ""
    return "solved" if found.resolved else "answered" if found.answers else "unanswered"


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
