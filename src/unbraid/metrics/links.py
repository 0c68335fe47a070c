"""Scores of single reply links."""

from collections.abc import Iterable, Mapping

import numpy as np

from unbraid.metrics.counts import Counts, Values, precision_recall_f1, ratio

Links = Mapping[int, tuple[int, ...]]
"""From a message's index to its parents' indexes; its own index if it starts a conversation."""


def link_counts(predicted: Links, gold: Links) -> Counts:
    """Counts for each message of `gold`, in its order. Self-links are links."""
    guesses = [predicted.get(child, ()) for child in gold]
    guessed_start = _array(child in guess for child, guess in zip(gold, guesses, strict=True))
    start = _array(child in parents for child, parents in gold.items())
    pairs = zip(guesses, gold.values(), strict=True)
    return {
        "link_messages": np.ones(len(gold)),
        "link_right": _right(predicted, gold),
        "link_matched": _array(len(set(guess) & set(parents)) for guess, parents in pairs),
        "link_predicted": _array(map(len, guesses)),
        "link_gold": _array(map(len, gold.values())),
        "self_link_matched": start * guessed_start,
        "self_link_predicted": guessed_start,
        "self_link_gold": start,
    }


def link_scores(totals: Counts) -> Counts:
    return {
        **precision_recall_f1("link", totals),
        "link_accuracy": ratio(totals["link_right"], totals["link_messages"]),
        "self_link_f1": precision_recall_f1("self_link", totals)["self_link_f1"],
    }


def reply_counts(predicted: Links, gold: Links) -> Counts:
    """For each message of `gold`: whether it answers another, and whether that one was found."""
    reply = _array(child not in parents for child, parents in gold.items())
    return {"replies": reply, "replies_found": reply * _right(predicted, gold)}


def _right(predicted: Links, gold: Links) -> Values:
    """Whether each message's (latest) predicted parent is one of its gold parents."""
    return _array(max(predicted.get(child, (-1,))) in parents for child, parents in gold.items())


def _array(values: Iterable[int]) -> Values:
    return np.fromiter(values, float)
