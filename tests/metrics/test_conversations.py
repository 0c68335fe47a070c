from itertools import permutations
from statistics import harmonic_mean, mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid.metrics.conversations import components, conversation_counts, conversation_scores
from unbraid.metrics.counts import summed

labellings = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=2, max_size=20)


def groups(labels):
    return [frozenset(i for i, own in enumerate(labels) if own == label) for label in set(labels)]


@given(labellings)
def test_scores_agree_with_enumeration(pairs):
    predicted, gold = zip(*pairs, strict=True)
    guess, truth, n = groups(predicted), groups(gold), len(pairs)
    partners = permutations(guess + [frozenset()] * (len(truth) - len(guess)), len(truth))
    best = max(sum(len(a & b) for a, b in zip(truth, p, strict=True)) for p in partners)
    shen = sum(len(t) * max(2 * len(t & g) / (len(t) + len(g)) for g in guess) for t in truth)
    near = [(i, j) for i in range(n) for j in range(max(i - 3, 0), i)]
    local = mean((predicted[i] == predicted[j]) == (gold[i] == gold[j]) for i, j in near)
    guessed, true = ({group for group in side if len(group) > 1} for side in (guess, truth))
    precision, recall = (len(guessed & true) / max(len(side), 1) for side in (guessed, true))
    expected = {
        "one_to_one": best / n,
        "shen_f": shen / n,
        "local_3": local,
        "exact_precision": precision,
        "exact_recall": recall,
        "exact_f1": harmonic_mean([precision, recall]),
    }
    scores = conversation_scores(summed(conversation_counts(predicted, gold)))
    assert {name: float(scores[name]) for name in expected} == pytest.approx(expected)


def test_a_message_with_two_parents_joins_their_conversations():
    labels = components({1: (0,), 2: (2,), 4: (1, 2)}, 6)
    assert set(groups(labels.tolist())) == {frozenset(s) for s in [(0, 1, 2, 4), (3,), (5,)]}
