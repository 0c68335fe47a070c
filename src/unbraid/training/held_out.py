"""An export cut into a part to learn from, and two later ones on which to judge a model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple, Self

from msgspec.structs import replace

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.evaluation import LabelledLog, evaluate
from unbraid.linking import Model, link
from unbraid.linking.linker import speech
from unbraid.linking.stretch import MENTION_TOKEN
from unbraid.training.lessons import encode

HALF = 0.1  # The share of each channel in each held-out half.
LARGEST_HALF = 20_000  # Messages, over all channels.
LARGEST_LESSON = 400_000
FEWEST_LABELS = 20  # In each half.


class Judgement(NamedTuple):
    score: float
    starts: float
    """The percentage of messages that start a conversation."""

    def beats(self, other: "Judgement") -> bool:
        """Labels never say "a start", so a model must not win by starting too few conversations."""
        return self.score > other.score and self.starts >= other.starts / 2


@dataclass
class HeldOut:
    lesson: list[list[Message]]
    """The earlier part of each channel."""
    choose: list[LabelledLog]
    report: list[LabelledLog]
    metric: str
    measure: str
    """The metric, in words."""

    @classmethod
    def of(cls, messages: Iterable[Message], model: Model) -> Self:
        """Judged by the platform's replies; failing that, its threads; failing that, addresses."""
        chats = [list(chat) for _, chat in groupby(speech(messages), lambda each: each.channel)]
        total = sum(map(len, chats)) or 1
        half, learned = min(HALF, LARGEST_HALF / total), min(1 - 2 * HALF, LARGEST_LESSON / total)
        cuts = [
            [round(len(chat) * (1 - back)) for back in (2 * half + learned, 2 * half, half, 0)]
            for chat in chats
        ]
        lesson = [chat[a:b] for chat, (a, b, _, _) in zip(chats, cuts, strict=True) if a < b]
        for metric, measure, labels, by_address in (
            ("parent_found", "native parents found", "parents", False),
            ("one_to_one", "one-to-one overlap with native threads", "threads", False),
            ("parent_found", "addressees found with their names hidden", "parents", True),
        ):
            choose, report = (
                [
                    _labelled(chat, cut[part], cut[part + 1], model, by_address)
                    for chat, cut in zip(chats, cuts, strict=True)
                    if cut[part] < cut[part + 1]
                ]
                for part in (1, 2)
            )
            counts = (sum(len(getattr(log, labels)) for log in logs) for logs in (choose, report))
            if min(counts) >= FEWEST_LABELS:
                return cls(lesson, choose, report, metric, measure)
        raise UnbraidError(
            f"the chat's latest part has too few replies, threads or `name:` addresses to tell a "
            f"better model from a worse one ({FEWEST_LABELS} in each of its last two tenths); "
            "give a longer export"
        )

    def judge(self, model: Model, logs: Sequence[LabelledLog]) -> Judgement:
        scores = evaluate(logs, partial(link, model=model, ignore_native=True))
        return Judgement(scores[self.metric], scores["starts"])


def _labelled(
    chat: list[Message], start: int, stop: int, model: Model, by_address: bool
) -> LabelledLog:
    """The messages from `start` to `stop` with their labels, after a window of context."""
    context = min(start, model.scorer.reach.window)
    messages = chat[start - context : stop]
    log = LabelledLog.from_native(
        _addresses_as_replies(messages, model) if by_address else messages
    )
    log.parents = {at: parents for at, parents in log.parents.items() if at >= context}
    log.threads = {at: thread for at, thread in log.threads.items() if at >= context}
    return log


def _addresses_as_replies(messages: list[Message], model: Model) -> list[Message]:
    """Every other "name: text" becomes "text", in reply to that person's latest message."""
    stretch = encode(messages, model)
    latest: dict[int, str] = {}
    changed = []
    for at, message in enumerate(messages):
        parent = latest.get(stretch.mentions[at, 0])
        if parent and at % 2 and stretch.tokens[at, 0] == MENTION_TOKEN:
            rest = message.text.partition(" ")[2]
            message = replace(message, reply_to=parent, text=rest)
        changed.append(message)
        latest[stretch.author[at]] = message.id
    return changed
