"""From labelled logs and predictions to scores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from unbraid.evaluation.labels import LabelledLog
from unbraid.evaluation.prediction import Linker, Prediction, predict
from unbraid.metrics.calibration import calibration_counts, calibration_error
from unbraid.metrics.conversations import conversation_counts, conversation_scores
from unbraid.metrics.counts import Counts, Indexes, Values, ratio, summed
from unbraid.metrics.links import Links, link_counts, link_scores, reply_counts
from unbraid.metrics.threads import thread_counts, thread_score

Predicted = Sequence[Sequence[int] | Indexes | Prediction]
"""For each log, a parent index for each of its messages (its own for a start), or a Prediction."""

_SHARES = {
    "parent_found": ("replies_found", "replies"),
    "thread_found": ("thread_replies_found", "thread_replies"),
    "starts": ("starts", "spoken"),
}


def evaluate(logs: Sequence[LabelledLog], linker: Linker) -> dict[str, float]:
    """Run `linker` on each log and score its rows."""
    return score(logs, predict(logs, linker))


def score(logs: Sequence[LabelledLog], predicted: Predicted) -> dict[str, float]:
    """Every metric that the labels allow, from 0 to 100, with all logs pooled."""
    scores = divided(summed(message_counts(logs, predicted)))
    return {name: float(value) for name, value in scores.items()}


def message_counts(logs: Sequence[LabelledLog], predicted: Predicted) -> Counts:
    """Each count for the judged messages of all logs, end to end; 0 where it does not apply."""
    offsets = np.cumsum([0, *(len(log.judged) for log in logs)])
    counts: defaultdict[str, Values] = defaultdict(lambda: np.zeros(offsets[-1]))
    for log, offset, answer in zip(logs, offsets[:-1], predicted, strict=True):
        if not isinstance(answer, Prediction):
            answer = Prediction.from_parents(log, answer)
        for indexes, found in _log_counts(log, answer):
            places = offset + np.searchsorted(log.judged, indexes)
            for name, values in found.items():
                counts[name][places] = values
    return dict(counts)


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
    if "confident" in totals:
        scores["calibration_error"] = calibration_error(totals)
    return {name: 100 * value for name, value in scores.items()}


def _log_counts(log: LabelledLog, answer: Prediction) -> Iterator[tuple[list[int], Counts]]:
    """Groups of counts, each with the indexes of the messages that it belongs to."""
    if gold := log.conversations():
        known = list(gold)
        yield known, conversation_counts(answer.conversations[known], list(gold.values()))
    if answer.parents is None:
        return
    guess, labelled = _latest(answer.parents, len(log.messages)), list(log.parents)
    if log.parents:
        yield labelled, reply_counts(answer.parents, log.parents)
    if log.has_links:
        yield labelled, link_counts(answer.parents, log.parents)
        truth = _latest(log.parents, len(log.messages))
        counts = {**thread_counts(guess, truth, "micro"), **thread_counts(guess, truth, "macro")}
        yield labelled, {name: values[labelled] for name, values in counts.items()}
        if answer.confidence is not None:
            lines, confidence, right = answer.sureness(log)
            yield lines, calibration_counts(confidence, right)
    if log.threads:
        yield list(log.threads), _thread_reply_counts(guess.tolist(), log.threads)
    spoken = [index for index in log.judged if log.messages[index].kind != "system"]
    yield spoken, {"spoken": np.ones(len(spoken)), "starts": guess[spoken] == spoken}


def _latest(links: Links, messages: int) -> Indexes:
    """One parent a message: its latest, or itself if it has none."""
    parents = np.arange(messages)
    parents[list(links)] = list(map(max, links.values()))
    return parents


def _thread_reply_counts(guess: list[int], threads: dict[int, int]) -> Counts:
    """Whether each message follows its thread's first, and whether its parent is in that thread."""
    reply = np.ones(len(threads))
    reply[np.unique(list(threads.values()), return_index=True)[1]] = 0
    inside = [guess[i] != i and threads.get(guess[i]) == thread for i, thread in threads.items()]
    return {"thread_replies": reply, "thread_replies_found": np.array(inside)}
