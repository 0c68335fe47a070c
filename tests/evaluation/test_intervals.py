import numpy as np
import pytest

from unbraid import Message
from unbraid.evaluation import LabelledLog, bootstrap, paired_bootstrap, score

MESSAGES = 20_000
OWN = np.arange(MESSAGES)
GOLD = OWN - (OWN % 5 > 0)
LOGS = [LabelledLog("log", [Message()] * MESSAGES, {i: (p,) for i, p in enumerate(GOLD.tolist())})]
LUCK = np.random.default_rng(0).random(MESSAGES)


def system(accuracy):
    """Right wherever a less accurate one is, and on some more messages."""
    return [np.where(accuracy > LUCK, GOLD, np.maximum(OWN - 2, 0))]


def binomial_width(share):
    return 100 * 2 * 1.96 * (share * (1 - share) / MESSAGES) ** 0.5


def test_independent_errors_give_the_binomial_interval():
    intervals = bootstrap(LOGS, system(0.7))
    values = {name: interval.value for name, interval in intervals.items()}
    assert values == pytest.approx(score(LOGS, system(0.7)))
    assert all(low < value < high for value, low, high in intervals.values())
    _, low, high = intervals["link_accuracy"]
    assert high - low == pytest.approx(binomial_width(0.7), rel=0.2)


def test_pairing_cancels_the_errors_that_systems_share():
    before, after = [system(0.7)], [system(0.705), system(0.715)]
    gain, low, high = paired_bootstrap(LOGS, before, after)["link_accuracy"]
    first, second, third = (score(LOGS, run)["link_accuracy"] for run in before + after)
    assert gain == pytest.approx((second + third) / 2 - first)
    assert 0 < low < gain < high < low + 1.2 * binomial_width(0.01)
