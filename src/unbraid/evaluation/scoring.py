"""From labelled logs and predictions to scores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.chat import Message, Row
from unbraid.evaluation.labels import LabelledLog
from unbraid.metrics.conversations import components, conversation_counts, conversation_scores
from unbraid.metrics.counts import Counts, Indexes, Values, ratio, summed
from unbraid.metrics.links import Links, link_counts, link_scores, reply_counts
from unbraid.metrics.threads import thread_counts, thread_score

Linker = Callable[[list[Message]], Iterable[Row]]


@dataclass
class Prediction:
    """A system's answer for one log, where it is not simply one parent a message."""

    parents: Links
    """Empty if the system gave only conversations."""
    conversations: Indexes | None = None
    """A label for each message. By default, the connected components of `parents`."""


Predicted = Sequence[Sequence[int] | Indexes | Prediction]
"""For each log, a parent index for each of its messages (its own for a start)."""


def evaluate(logs: Sequence[LabelledLog], linker: Linker) -> dict[str, float]:
    """Run `linker` on each log and score its rows. It must hide native links from its model."""
    return score(logs, [parent_indexes(linker(log.messages)) for log in logs])


def parent_indexes(rows: Iterable[Row]) -> list[int]:
    """The index of each row's parent among one channel's rows; its own for a start."""
    seen: dict[str | None, int] = {}
    parents = []
    for index, row in enumerate(rows):
        parents.append(seen.get(row.parent_id, index))
        seen[row.id] = index
    return parents


def score(logs: Sequence[LabelledLog], predicted: Predicted) -> dict[str, float]:
    """Every metric that the labels allow, from 0 to 100, with all logs pooled."""
    scores = divided(summed(message_counts(logs, predicted)))
    return {name: float(value) for name, value in scores.items()}


def message_counts(logs: Sequence[LabelledLog], predicted: Predicted) -> Counts:
    """Each count [message] over all logs' scored messages, end to end; 0 if not counted."""
    sizes = [len(log.messages) for log in logs]
    counts: dict[str, Values] = {}
    scored = np.zeros(sum(sizes), bool)
    for log, offset, answer in zip(logs, np.cumsum([0, *sizes])[:-1], predicted, strict=True):
        for indexes, found in _log_counts(log, as_prediction(log, answer)):
            places = offset + np.fromiter(indexes, np.intp)
            scored[places] = True
            for name, values in found.items():
                if name not in counts:
                    counts[name] = np.zeros(len(scored))
                counts[name][places] = values
    return {name: values[scored] for name, values in counts.items()}


def divided(totals: Counts) -> Counts:
    """The scores, from 0 to 100, of whichever totals there are."""
    scores: dict[str, Values] = {}
    if "link_messages" in totals:
        scores |= link_scores(totals)
        scores["tl_fbc_micro"] = thread_score(totals, "micro")
        scores["tl_fbc_macro"] = thread_score(totals, "macro")
    if "clustered" in totals:
        scores |= conversation_scores(totals)
    for name, (part, whole) in _SHARES.items():
        if whole in totals:
            scores[name] = ratio(totals[part], totals[whole])
    return {name: 100 * value for name, value in scores.items()}


_SHARES = {
    "parent_found": ("replies_found", "replies"),
    "thread_found": ("thread_replies_found", "thread_replies"),
    "starts": ("starts", "spoken"),
}


def as_prediction(log: LabelledLog, answer: Sequence[int] | Indexes | Prediction) -> Prediction:
    """`answer` as it is scored: where links are labelled, those of context lines are dropped."""
    if not isinstance(answer, Prediction):
        pairs = zip(range(len(log.messages)), map(int, answer), strict=True)
        answer = Prediction({child: (parent,) for child, parent in pairs})
    parents = answer.parents
    if log.has_links:
        parents = {child: parents[child] for child in log.parents if child in parents}
    if answer.conversations is None:
        return Prediction(parents, components(parents, len(log.messages)))
    return Prediction(parents, answer.conversations)


def _log_counts(log: LabelledLog, answer: Prediction) -> Iterator[tuple[Iterable[int], Counts]]:
    """Groups of counts, each with the indexes of the messages that it belongs to."""
    if gold := log.conversations():
        assert answer.conversations is not None
        yield gold, conversation_counts(answer.conversations[list(gold)], list(gold.values()))
    if not answer.parents:
        return
    guess = _latest(answer.parents, len(log.messages))
    if log.parents:
        yield log.parents, reply_counts(answer.parents, log.parents)
    if log.has_links:
        yield log.parents, link_counts(answer.parents, log.parents)
        truth, labelled = _latest(log.parents, len(log.messages)), list(log.parents)
        counts = {**thread_counts(guess, truth, "micro"), **thread_counts(guess, truth, "macro")}
        yield labelled, {name: values[labelled] for name, values in counts.items()}
    if log.threads:
        yield log.threads, _thread_reply_counts(guess, log.threads)
    judged = log.parents if log.has_links else range(len(log.messages))
    spoken = [index for index in judged if log.messages[index].kind != "system"]
    yield spoken, {"spoken": np.ones(len(spoken)), "starts": guess[spoken] == spoken}


def _latest(links: Links, messages: int) -> Indexes:
    """One parent a message: its latest, or itself if it has none."""
    parents = np.arange(messages)
    parents[list(links)] = list(map(max, links.values()))
    return parents


def _thread_reply_counts(guess: Indexes, threads: dict[int, int]) -> Counts:
    """Whether each message follows its thread's first, and whether its parent is in that thread."""
    reply = np.ones(len(threads))
    reply[np.unique(list(threads.values()), return_index=True)[1]] = 0
    inside = [guess[i] != i and threads.get(guess[i]) == thread for i, thread in threads.items()]
    return {"thread_replies": reply, "thread_replies_found": np.array(inside)}
