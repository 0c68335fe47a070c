"""A corpus folder that ConvoKit loads: `convokit.Corpus("chat.convokit")`."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from math import floor
from pathlib import Path
from urllib.parse import quote

from unbraid.chat import Row
from unbraid.outputs.jsonl import write_jsonl

_FILES = {"utterances.jsonl", "speakers.json", "conversations.json", "corpus.json", "index.json"}
_TEXT = [str(str)]  # ConvoKit's index lists the types of each metadata field.
_INDEX = {
    "utterances-index": {"kind": _TEXT, "confidence": [str(float)], "link_source": _TEXT},
    "speakers-index": {},
    "conversations-index": {"channel": _TEXT},
    "overall-index": {},
    "vectors": [],
    "version": 1,
}


def write_convokit(rows: Iterable[Row], folder: Path) -> None:
    """One utterance a row. Ids must be unique in a corpus, so they begin with the channel."""
    speakers: dict[str, object] = {}
    channels: dict[str, str] = {}
    escaped = cache(lambda channel: quote(channel, safe="#"))

    def utterances() -> Iterator[dict[str, object]]:
        for row in rows:
            prefix = f"{escaped(row.channel)}/"
            speaker = row.author or "[nobody]"
            speakers[speaker] = {}
            channels[prefix + row.conversation_id] = row.channel
            yield {
                "id": prefix + row.id,
                "conversation_id": prefix + row.conversation_id,
                "reply-to": None if row.parent_id is None else prefix + row.parent_id,
                "speaker": speaker,
                "timestamp": floor(row.seconds) if row.time else None,
                "text": row.text,
                "meta": {
                    "kind": row.kind,
                    "confidence": row.confidence,
                    "link_source": row.link_source,
                },
            }

    folder.mkdir()
    with (folder / "utterances.jsonl").open("wb") as file:
        write_jsonl(utterances(), file)
    talks = {talk: {"channel": channel} for talk, channel in channels.items()}
    parts = {"speakers": speakers, "conversations": talks, "corpus": {}, "index": _INDEX}
    for name, content in parts.items():
        (folder / f"{name}.json").write_text(json.dumps(content), encoding="utf-8")


def is_corpus(path: Path) -> bool:
    """Whether `path` is a folder that holds nothing but what `write_convokit` writes."""
    return path.is_dir() and {file.name for file in path.iterdir()} <= _FILES
