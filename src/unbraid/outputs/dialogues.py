"""Reply threads in the chat fine-tuning format."""

from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from unbraid.chat import Conversation, Row, spoken_conversations
from unbraid.errors import UnbraidError
from unbraid.outputs.pseudonyms import Pseudonyms
from unbraid.outputs.records import Record

SHARED_CONTEXT = 50
"""The most messages that a thread repeats from the threads before it. Without a limit, a long
conversation with many branches would make an output of quadratic size."""


class Dialogue(Record, gc=False):
    messages: list[dict[str, str]]
    """Turns, each a `role` and its `content`: the user's first, the assistant's last."""


def dialogues(
    rows: Iterable[Row],
    assistant: str | None = None,
    *,
    pseudonymise: bool = False,
    keep: Collection[str] = (),
) -> Iterator[Dialogue]:
    """Each thread from a conversation's root to a last reply of the assistant.

    The assistant is the author of that name, or else everyone but whoever opened the conversation.
    With `pseudonymise`, people's names are replaced in the text, but for the words in `keep`.
    """
    rows = list(rows)
    authors = {row.author for row in rows if row.author}
    chosen = {name for name in authors if assistant and name.casefold() == assistant.casefold()}
    if assistant is not None and not chosen:
        raise UnbraidError(
            f"nobody in the chat is called {assistant!r}; check the assistant's name"
        )
    pseudonyms = Pseudonyms(rows, keep) if pseudonymise else None
    for talk in spoken_conversations(rows):
        opener = talk.rows[0].person
        assists = [row.author in chosen if chosen else row.person != opener for row in talk]
        if any(assists):
            texts = pseudonyms.texts(talk) if pseudonyms else [row.text for row in talk]
            yield from _dialogues(talk, assists, texts)


def _dialogues(talk: Conversation, assists: list[bool], texts: list[str]) -> Iterator[Dialogue]:
    said = [
        ("assistant" if assists[place] else "user", row.person, texts[place])
        if texts[place].strip()
        else None
        for place, row in enumerate(talk)
    ]
    replies = [assist and bool(words) for assist, words in zip(assists, said, strict=True)]
    for thread in _threads(talk.parents(), replies):
        spoken = filter(None, map(said.__getitem__, thread))
        turns = [_turn(role, parts) for role, parts in groupby(spoken, itemgetter(0))]
        if turns[0]["role"] == "assistant":
            del turns[0]
        if turns:
            yield Dialogue(turns)


def _threads(parents: list[int | None], ends: list[bool]) -> Iterator[list[int]]:
    """The path from the root to each of `ends` that has no other below it."""
    continued: set[int | None] = set()
    for place in reversed(range(len(parents))):
        if ends[place] or place in continued:
            continued.add(parents[place])
    told: set[int] = set()
    for leaf, is_end in enumerate(ends):
        if is_end and leaf not in continued:
            path, repeated = [leaf], 0
            while (parent := parents[path[-1]]) is not None and repeated < SHARED_CONTEXT:
                repeated += parent in told
                path.append(parent)
            told.update(path)
            yield path[::-1]


def _turn(role: str, parts: Iterable[tuple[str, str | None, str]]) -> dict[str, str]:
    """One person's messages go on consecutive lines; another person's start a new paragraph."""
    paragraphs = ("\n".join(map(itemgetter(2), own)) for _, own in groupby(parts, itemgetter(1)))
    return {"role": role, "content": "\n\n".join(paragraphs)}
