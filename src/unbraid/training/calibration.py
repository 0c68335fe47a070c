"""The temperature at which a model's `confidence` is most nearly true."""

from collections.abc import Sequence

import numpy as np

from unbraid.evaluation import LabelledLog, Prediction
from unbraid.linking.decoding import Decoder
from unbraid.linking.linker import score, speech
from unbraid.linking.scoring import Model
from unbraid.linking.stretch import Array

TEMPERATURES = [step / 20 for step in range(10, 61)]
SUREST = 0.9999  # Rows give `confidence` to four places.


def best_temperature(model: Model, logs: Sequence[LabelledLog]) -> float:
    """What to divide the logits by, for the least log loss of `confidence` on annotated logs."""
    probabilities = [score(speech(log.messages), model) for log in logs]

    def loss(temperature: float) -> float:
        tempered = (each ** (1 / temperature) for each in probabilities)
        return sum(map(_log_loss, logs, tempered))

    return min(TEMPERATURES, key=loss)


def _log_loss(log: LabelledLog, odds: Array) -> float:
    """`odds` [message, candidate] are in proportion to the probabilities."""
    rows = Decoder(odds.shape[1] - 1).decode(log.messages, odds / odds.sum(axis=1, keepdims=True))
    _, confidence, right = Prediction.from_rows(log, rows).sureness(log)
    return -float(np.log(np.where(right, confidence, 1 - confidence).clip(1 - SUREST)).sum())
