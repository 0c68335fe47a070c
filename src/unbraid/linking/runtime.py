"""Runs an exported network with ONNX Runtime."""

import os
from pathlib import Path

import numpy as np

from unbraid.linking.features import Features, describe, history_needed
from unbraid.linking.scoring import Reach
from unbraid.linking.stretch import Array, Stretch

TILE = 16  # The network reads messages in tiles of this many.


def in_whole_tiles(features: Features[Array]) -> Features[Array]:
    """`features` with blank messages added, which no real message sees, to fill the last tile."""
    missing = -len(features.tokens) % TILE
    if not missing:
        return features

    def filled(name: str, array: Array) -> Array:
        axis = 1 if name == "pairs" else 0
        shape = (*array.shape[:axis], missing, *array.shape[axis + 1 :])
        return np.concatenate([array, np.zeros(shape, array.dtype)], axis)

    return Features(*map(filled, features._fields, features))


class ExportedScorer:
    """A `Scorer` on one core. Its graph maps `Features` and `past` to probabilities and memory."""

    def __init__(self, graph: Path, reach: Reach) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, on import.
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # It would hold a second copy of every buffer.
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._past_shape = self._session.get_inputs()[-1].shape
        self.reach = reach
        self.history = history_needed(reach.window)

    def score(self, stretch: Stretch, first: int, memory: Array | None) -> tuple[Array, Array]:
        window = self.reach.window
        features = in_whole_tiles(describe(stretch, window, self.reach.look_ahead, first))
        past = np.zeros(self._past_shape, np.float32)
        if memory is not None:
            past[-len(memory) :] = memory[-window:]
        probabilities, present = self._session.run(None, {**features._asdict(), "past": past})
        return probabilities[: len(stretch) - first], present[: len(stretch) - first]
