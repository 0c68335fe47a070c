"""Runs an exported network with ONNX Runtime."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from unbraid.linking.features import Features, describe, history_needed
from unbraid.linking.scoring import Reach
from unbraid.linking.stretch import Array, Stretch

TILE = 16  # The network reads messages in tiles of this many.
TOKENS_AT_ONCE = 384  # What the encoder layers hold of so many fits in a core's cache.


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


class TextReader:
    """Tokens to a vector for each message, through a graph with encoder layers.

    The graph is given messages of one length at a time. It so wastes nothing on padding, and gives
    a message the same vector to the last bit whatever is read with it.
    """

    def __init__(self, graph: Path) -> None:
        self._session, self.remembered = _session(graph), 4096
        self._known: dict[bytes, Array] = {}  # Each block's last messages come again in the next.

    def __call__(self, tokens: Array) -> Array:
        """[message, token] to [message, width]"""
        if len(self._known) > self.remembered:
            self._known = dict(list(self._known.items())[-self.remembered // 2 :])
        known = self._known  # Another thread may replace it, but takes nothing out.
        keys = [row.tobytes() for row in tokens]
        by_length = defaultdict(list)
        lengths = np.count_nonzero(tokens, axis=1).clip(min=1).tolist()
        for key, row in dict(zip(keys, range(len(keys)), strict=True)).items():
            if key not in known:
                by_length[lengths[row]].append(row)
        for length, rows in by_length.items():
            for part in np.array_split(rows, 1 + len(rows) * length // TOKENS_AT_ONCE):
                (vectors,) = self._session.run(None, {"tokens": tokens[part, :length]})
                known.update(zip([keys[row] for row in part], vectors, strict=True))
        return np.stack([known[key] for key in keys])


class ExportedScorer:
    """A `Scorer` on one core. Its graph maps `Features` and `past` to probabilities and memory.

    With a `reader`, the graph takes the reader's vectors in place of the tokens.
    """

    def __init__(self, graph: Path, reach: Reach, reader: TextReader | None) -> None:
        self._session, self._reader = _session(graph), reader
        self._past_shape = self._session.get_inputs()[-1].shape
        self.reach = reach
        self.history = history_needed(reach.window)

    def score(self, stretch: Stretch, first: int, memory: Array | None) -> tuple[Array, Array]:
        features = describe(stretch, self.reach.window, self.reach.look_ahead, first)
        inputs = in_whole_tiles(features)._asdict()
        if self._reader:
            inputs["texts"] = self._reader(inputs.pop("tokens"))
        past = inputs["past"] = np.zeros(self._past_shape, np.float32)
        if memory is not None:
            past[-len(memory) :] = memory
        probabilities, present = self._session.run(None, inputs)
        return probabilities[: len(stretch) - first], present[: len(stretch) - first]


def _session(graph: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, on import.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # It would hold a second copy of every buffer.
    options.log_severity_level = 4
    slower = ["SkipLayerNormFusion"]  # Than the two operators that it replaces, several times.
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower
    )
