"""Conversations that open with a question, and the replies that answer it."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import islice
from math import log1p

import msgspec

from unbraid.chat import Conversation, Row, spoken_conversations
from unbraid.outputs import wording
from unbraid.outputs.records import Record, written

logger = logging.getLogger(__name__)

Ranker = Callable[[Row, Sequence[Row]], Iterable[float]]
"""Scores each candidate as an answer to a question; higher is better."""

_OPENING_ROWS = 8
_SURE_START = 0.6  # A less likely start is more often a follow-up cut off from its conversation.


class Question(Record, gc=False):
    channel: str
    conversation_id: str
    question: Row
    answers: list[Row]
    """Best first."""
    resolved: bool
    """Whether the asker said that it was solved."""

    def written(self) -> object:
        rows = {"question": written(self.question), "answers": list(map(written, self.answers))}
        return msgspec.structs.asdict(self) | rows


def questions(
    rows: Iterable[Row],
    *,
    unanswered: bool = False,
    older_than: timedelta | None = None,
    ranker: Ranker | None = None,
) -> Iterator[Question]:
    """The question of each conversation that opens with one.

    `unanswered` keeps those with no answer that the asker has not called solved, and `older_than`
    those asked at least that long before now. `ranker` orders the answers in place of the rules.
    """
    undated = 0
    for found in filter(None, map(question_of, spoken_conversations(rows))):
        if unanswered and (found.answers or found.resolved):
            continue
        if older_than is not None:
            if (asked := found.question.time) is None:
                undated += 1
            elif datetime.now(asked.tzinfo) - asked < older_than:
                continue
        if ranker and len(found.answers) > 1:
            found.answers = _best_first(found.answers, ranker(found.question, found.answers))
        yield found
    if undated:
        logger.warning("questions with no date, listed whatever their age: %d", undated)


def question_of(talk: Conversation) -> Question | None:
    """The conversation's question with its answers, or None if it opens with no question."""
    asked = question_index(talk)
    if asked is None or talk.rows[0].confidence <= _SURE_START:
        return None
    answers, scores, resolved = _answers(talk, asked)
    return Question(talk.channel, talk.id, talk.rows[asked], _best_first(answers, scores), resolved)


def question_index(talk: Conversation) -> int | None:
    """Which row states the question, among the first of whoever gets past the greetings first."""
    opening: list[tuple[int, str]] = []
    pleaded = False
    for place, (row, text) in enumerate(_worded(talk.rows[:_OPENING_ROWS])):
        if row.kind == "bot" or wording.is_small_talk(text):
            continue
        if opening and row.person != talk.rows[opening[0][0]].person:
            if all(wording.is_plea(said) for _, said in opening):
                continue  # "Can anyone help?" "Just ask."
            break
        if wording.is_command(text):
            break
        opening.append((place, text))
        if wording.asks(text):
            if not wording.is_plea(text):
                return place
            pleaded = True
    return max(opening, key=lambda said: len(said[1]))[0] if pleaded else None


def _answers(talk: Conversation, asked: int) -> tuple[list[Row], list[float], bool]:
    """The rows that could answer row `asked`, their scores, and whether it ended up solved."""
    rows, parents, asker = talk.rows, talk.parents(), talk.rows[asked].person
    vague = wording.is_plea(wording.plain(rows[asked].text, ()))
    scores: dict[int, float] = {}
    to_asker: set[int] = set()  # Replies to the asker, and rows that carry such a reply on.
    follow_ups, invited, resolved = 0, False, False
    for place, (row, text) in islice(enumerate(_worded(rows)), asked + 1, None):
        parent = parents[place]
        if asker is not None and row.person == asker:
            solved = wording.says_solved(text)
            if parent in scores:
                scores[parent] += (3.0 if solved else wording.thanks(text)) / (1 + follow_ups)
            resolved = solved or (resolved and not wording.undoes(text))
            follow_ups += "?" in text
            continue
        if parent is not None:
            answered = rows[parent]
            carries_on = invited or answered.person == row.person or answered.kind == "bot"
            if answered.person == asker or (parent in to_asker and carries_on):
                to_asker.add(place)
        if row.kind == "bot" and not invited:
            continue  # A bot answers when a helper has called on it. Anything else is a notice.
        invited = wording.is_command(text) or (invited and row.kind != "bot")
        if wording.is_command(text) or not wording.could_answer(text):
            continue
        if (place in to_asker and not vague) or wording.advises(text):
            lateness = 0.7 * log1p(len(scores)) + 0.5 * log1p(follow_ups) + 2.0 * resolved
            scores[place] = 1.5 * (place in to_asker) + _merit(text, parent == asked) - lateness
    return [rows[place] for place in scores], list(scores.values()), resolved


def _merit(text: str, direct: bool) -> float:
    """How much a reply reads like an answer. `direct`: its parent is the question itself."""
    return (
        0.7 * direct
        + 1.2 * wording.advises(text)
        + (1.2 if direct else -1.0) * wording.is_verdict(text)
        + 0.3 * log1p(min(len(text), 120))
        - 1.0 * wording.is_about_self(text)
        - 0.8 * ("?" in text)
    )


def _worded(rows: list[Row]) -> Iterator[tuple[Row, str]]:
    names = {row.author.lower() for row in rows if row.author}
    return ((row, wording.plain(row.text, names)) for row in rows)


def _best_first(answers: list[Row], scores: Iterable[float]) -> list[Row]:
    ranked = sorted(zip(scores, answers, strict=True), key=lambda pair: -pair[0])
    return [answer for _, answer in ranked]
