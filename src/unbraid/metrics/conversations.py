"""Scores of conversations, as the Ubuntu IRC corpus defines them (Kummerfeld et al. 2019)."""

import numpy as np
from numpy.typing import ArrayLike

from unbraid.metrics.counts import Counts, Indexes, Values, precision_recall_f1, ratio
from unbraid.metrics.forest import row_offsets
from unbraid.metrics.links import Links

LOCAL_WINDOW = 3


def components(links: Links, messages: int) -> Indexes:
    """Each message's conversation: the connected components of `links`."""
    from scipy.sparse import coo_array, csgraph

    pairs = [(child, parent) for child, parents in links.items() for parent in parents]
    ends = np.array(pairs, np.int32).reshape(-1, 2).T
    graph = coo_array((np.ones(len(pairs)), tuple(ends)), shape=(messages, messages))
    return np.asarray(csgraph.connected_components(graph, directed=False)[1], np.intp)


def conversation_counts(predicted: ArrayLike, gold: ArrayLike) -> Counts:
    """Counts for each message of one log, from conversation labels [message] of any kind."""
    guess, truth = (np.unique(labels, return_inverse=True)[1] for labels in (predicted, gold))
    guess_size, truth_size, overlap = sizes(guess, truth)
    best_f = np.zeros(len(truth))
    np.maximum.at(best_f, truth, 2 * overlap / (guess_size + truth_size))
    agreeing, neighbours = np.zeros((2, len(truth)))
    for back in range(1, LOCAL_WINDOW + 1):
        agreeing[back:] += (guess[back:] == guess[:-back]) == (truth[back:] == truth[:-back])
        neighbours[back:] += 1
    # A conversation counts once, shared among its messages; one of a single message not at all.
    guess_share, truth_share = (guess_size > 1) / guess_size, (truth_size > 1) / truth_size
    return {
        **ari_counts(guess_size, truth_size, overlap),
        **vi_counts(guess_size, truth_size, overlap),
        "one_to_one": _paired_off(guess, truth)[truth] == guess,
        "local_agreeing": agreeing,
        "local_neighbours": neighbours,
        "shen_f": best_f[truth],
        "exact_matched": truth_share * ((overlap == guess_size) & (overlap == truth_size)),
        "exact_predicted": guess_share,
        "exact_gold": truth_share,
    }


def conversation_scores(totals: Counts) -> Counts:
    return {
        "vi": vi_score(totals),
        "ari": ari_score(totals),
        "one_to_one": ratio(totals["one_to_one"], totals["clustered"]),
        "local_3": ratio(totals["local_agreeing"], totals["local_neighbours"]),
        "shen_f": ratio(totals["shen_f"], totals["clustered"]),
        **precision_recall_f1("exact", totals),
    }


def sizes(guess: Indexes, truth: Indexes) -> tuple[Indexes, Indexes, Indexes]:
    """For each message, the size of its predicted conversation, its gold one and their overlap.

    The labels, [..., message] and [message], are less than the number of messages.
    """
    guess = guess + row_offsets(guess.shape)
    _, cell, overlaps = np.unique(
        guess * len(truth) + truth, return_inverse=True, return_counts=True
    )
    return (
        np.bincount(guess.ravel()).take(guess),
        np.bincount(truth).take(truth),
        overlaps.take(cell).reshape(guess.shape),
    )


def ari_counts(guess_size: Indexes, truth_size: Indexes, overlap: Indexes) -> Counts:
    """Ordered pairs of messages that share a conversation."""
    return {
        "clustered": np.ones(len(truth_size)),
        "pairs_predicted": guess_size - 1,
        "pairs_gold": truth_size - 1,
        "pairs_matched": overlap - 1,
    }


def ari_score(totals: Counts) -> Values:
    guess, truth, messages = totals["pairs_predicted"], totals["pairs_gold"], totals["clustered"]
    by_chance = guess * ratio(truth, messages * (messages - 1))
    most = (guess + truth) / 2
    return np.asarray(1 - ratio(most - totals["pairs_matched"], most - by_chance))


def vi_counts(guess_size: Indexes, truth_size: Indexes, overlap: Indexes) -> Counts:
    return {
        "clustered": np.ones(len(truth_size)),
        "vi_bits": np.log2(guess_size * truth_size / overlap**2),
    }


def vi_score(totals: Counts) -> Values:
    messages = np.maximum(totals["clustered"], 1)
    return np.asarray(1 - ratio(totals["vi_bits"], messages * np.log2(messages)))


def _paired_off(guess: Indexes, truth: Indexes) -> Indexes:
    """Each gold conversation's partner in the one-to-one matching that covers most messages."""
    from scipy.sparse import coo_array, csgraph, eye_array, hstack

    overlaps = coo_array((np.ones(len(truth)), (truth.astype(np.int32), guess.astype(np.int32))))
    overlaps = overlaps.tocsr()
    # Each may stay single instead. An edge cannot weigh 0, so every choice is worth 1 more.
    overlaps.data += 1
    choices = hstack([overlaps, eye_array(overlaps.shape[0])], format="csr")
    return np.asarray(csgraph.min_weight_full_bipartite_matching(choices, maximize=True)[1])
