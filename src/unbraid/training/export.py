"""The network as an ONNX graph. The graph holds no weights: it reads the folder's own file."""

import copy
import json
import logging
import warnings
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import TensorProto, helper
from torch import Tensor, nn

from unbraid.linking.features import MESSAGE_FEATURES, PAIR_FEATURES, WITNESSES, Features
from unbraid.linking.runtime import TILE
from unbraid.linking.stretch import TOKENS
from unbraid.training.policies.network import Network
from unbraid.training.policies.network.bands import Memory

SCALE = ".scale"  # The suffix of the factors by which an int8 tensor's rows are multiplied.
OPSET = 18
_TYPES = {"F32": TensorProto.FLOAT, "F16": TensorProto.FLOAT16, "I8": TensorProto.INT8}


class _Graph(nn.Module):
    """What `ExportedScorer` calls."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        *features, past = inputs
        memory = Memory(self.network.settings.window, past)
        logits = self.network.rounds(Features(*features), memory)[-1]
        return logits[..., 0].softmax(dim=1), memory.present()


def export(network: Network, weights: Path, target: Path) -> None:
    """Write the graph of `network`, whose stored weights are in the file `weights` beside it."""
    network = copy.deepcopy(network).cpu().eval()
    window = network.settings.window
    features = _blank_features(20 * TILE, window + 1, network.settings.look_ahead + 1)
    memory = Memory(window)
    network.rounds(Features(*features), memory)
    past = torch.zeros(window, memory.present().shape[1])

    rows = TILE * torch.export.Dim("tiles")
    shapes = [{1 if name == "pairs" else 0: rows} for name in Features._fields]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.onnx.export(
            _Graph(network).eval(),
            (*features, past),
            input_names=[*Features._fields, "past"],
            output_names=["probabilities", "present"],
            dynamic_shapes=((*shapes, None),),
            opset_version=OPSET,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    graph = program.model.graph
    # As inputs, the weights keep their names and cannot be folded into the graph.
    for name in [name for name in graph.initializers if name.startswith("network.")]:
        weight = graph.initializers.pop(name)
        weight.const_value = None
        graph.inputs.append(weight)
    program.optimize()
    model = program.model_proto
    _read_weights_from(weights, model.graph)
    _forget_origins(model)
    onnx.save(model, target)


def _blank_features(rows: int, candidates: int, ahead: int) -> list[Tensor]:
    return [
        torch.zeros(rows, TOKENS, dtype=torch.int32),
        torch.zeros(rows, MESSAGE_FEATURES),
        torch.zeros(PAIR_FEATURES, rows, candidates, dtype=torch.uint8),
        torch.zeros(rows, WITNESSES, dtype=torch.int32),
        *(torch.ones(rows, width, dtype=torch.bool) for width in (candidates, ahead, candidates)),
    ]


def _read_weights_from(path: Path, graph: onnx.GraphProto) -> None:
    """Replace each weight input by its bytes in the safetensors file, widened to float32."""
    stored = path.read_bytes()
    start = 8 + int.from_bytes(stored[:8], "little")
    header: dict[str, Any] = json.loads(stored[8:start])

    def refer_to(name: str) -> str:
        begin, end = header[name]["data_offsets"]
        tensor = graph.initializer.add(
            name=name, data_type=_TYPES[header[name]["dtype"]], dims=header[name]["shape"]
        )
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": path.name, "offset": start + begin, "length": end - begin}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return name

    nodes = []
    for weight in [each for each in graph.input if each.name.startswith("network.")]:
        graph.input.remove(weight)
        name = weight.name.removeprefix("network.")
        scaled = name + SCALE in header
        widened = f"{name}.unscaled" if scaled else weight.name
        nodes.append(helper.make_node("Cast", [refer_to(name)], [widened], to=TensorProto.FLOAT))
        if scaled:
            nodes.append(helper.make_node("Mul", [widened, refer_to(name + SCALE)], [weight.name]))
    for node in reversed(nodes):
        graph.node.insert(0, node)


def _forget_origins(model: onnx.ModelProto) -> None:
    """Drop the exporter's notes, which name files on this machine."""
    graph = model.graph
    described: tuple[Iterable[Any], ...] = (
        [model, graph],
        graph.node,
        graph.input,
        graph.output,
        graph.value_info,
        graph.initializer,
    )
    for part in chain.from_iterable(described):
        del part.metadata_props[:]
