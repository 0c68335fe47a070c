import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbraid import Message
from unbraid.linking.decoding import Decoder

WINDOW = 5


def decode(probabilities, decoding="conversation"):
    messages = [Message(id=str(at)) for at in range(len(probabilities))]
    return Decoder(WINDOW, decoding).decode(messages, np.array(probabilities, np.float32))


def test_the_likeliest_conversation_beats_the_likeliest_parent():
    probabilities = [
        [1, 0, 0, 0, 0, 0],
        [0, 1, 0, 0, 0, 0],
        [1, 0, 0, 0, 0, 0],
        [0, 0.4, 0.35, 0.25, 0, 0],
    ]
    row = decode(probabilities)[-1]
    assert (row.parent_id, row.conversation_id, row.confidence) == ("1", "0", 0.6)
    row = decode(probabilities, "argmax")[-1]
    assert (row.parent_id, row.conversation_id, row.confidence) == ("2", "2", 0.4)


@given(st.integers(0, 10_000))
def test_decoding_follows_its_definition(seed):
    weights = np.tril(np.random.default_rng(seed).uniform(0.1, 1, (30, WINDOW + 1)))
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    roots = []
    for at, row in enumerate(decode(probabilities)):
        roots.append(at)
        candidates = {at - d: p for d, p in enumerate(probabilities[at]) if p}
        totals = {root: sum(p for j, p in candidates.items() if roots[j] == root) for root in roots}
        root = max(totals, key=totals.get)
        parent = max((j for j in candidates if roots[j] == root), key=candidates.get)
        roots[at] = root
        assert row.conversation_id == str(root)
        assert row.parent_id == (None if parent == at else str(parent))
        assert row.confidence == pytest.approx(totals[root], abs=1e-4)
