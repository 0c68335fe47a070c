import numpy as np
import pytest

from unbraid import Message, Row
from unbraid.evaluation import LabelledLog, Prediction, compare, score
from unbraid.metrics.calibration import calibration_counts, calibration_error
from unbraid.metrics.counts import summed


def test_a_link_is_right_if_it_finds_the_conversation_or_the_start():
    gold = [0, 0, 2, 1, 2, 5, 6]
    found = [None, "0", "1", "0", None, None, None]
    confidence = [0.95, 0.95, 0.95, 0.55, 0.55, 0.55, 1]
    messages = [Message(id=str(at), channel="c", text="hello") for at in range(7)]
    messages[6].kind = "system"
    log = LabelledLog("c", messages, {at: (parent,) for at, parent in enumerate(gold)})
    rows = [
        Row(id=str(at), channel="c", text="hello", parent_id=parent, confidence=sure)
        for at, (parent, sure) in enumerate(zip(found, confidence, strict=True))
    ]
    answer = Prediction.from_rows(log, rows)
    assert answer.sureness(log)[2].tolist() == [1, 1, 0, 1, 0, 1]
    expected = 100 * (abs(0.95 - 2 / 3) + abs(0.55 - 2 / 3)) / 2
    assert score([log], [answer])["calibration_error"] == pytest.approx(expected)
    assert compare("ours", [log], [answer]).table().endswith("20.00")


def test_true_probabilities_have_little_error_and_overconfident_ones_their_excess():
    random = np.random.default_rng(0)
    chance = random.uniform(0, 0.8, 100_000)
    right = random.random(len(chance)) < chance
    assert calibration_error(summed(calibration_counts(chance, right))) < 0.01
    excess = calibration_error(summed(calibration_counts(chance + 0.2, right)))
    assert excess == pytest.approx(0.2, abs=0.01)
