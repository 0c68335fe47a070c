"""The network as ONNX graphs. They hold no weights, but read the folder's own file."""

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
from torch.export import Dim

from unbraid.linking.features import MESSAGE_FEATURES, PAIR_FEATURES, WITNESSES, Features
from unbraid.linking.folder import GRAPH, TEXT_GRAPH, WEIGHTS
from unbraid.linking.runtime import TILE
from unbraid.linking.stretch import TOKENS
from unbraid.training.integers import SCALE, use_integers
from unbraid.training.policies.network import Network
from unbraid.training.policies.network.bands import Memory

OPSET = 20
_TYPES = {"F32": TensorProto.FLOAT, "F16": TensorProto.FLOAT16, "I8": TensorProto.INT8}


class _Linking(nn.Module):
    """What `ExportedScorer` calls."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        features, memory = Features(*inputs[:-1]), Memory(self.network.settings.window, inputs[-1])
        text = self.network.text
        texts = features.tokens if text.encoder else text(features.tokens)
        logits = self.network.rounds(texts, features, memory)[-1]
        return logits[0].softmax(dim=1), memory.present()


class _Reading(nn.Module):
    """What `TextReader` calls."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, tokens: Tensor) -> Tensor:
        texts: Tensor = self.network.text(tokens, padded=False)
        return texts


@torch.no_grad()
def export(network: Network, folder: Path) -> None:
    """Write the graphs of `network` to `folder`, which has its weights already."""
    network = copy.deepcopy(network).cpu().eval()
    use_integers(network)
    window = network.settings.window
    features = _blank_features(20 * TILE, window + 1, network.settings.look_ahead + 1)
    texts, memory = network.text(features[0]), Memory(window)
    network.rounds(texts, Features(*features), memory)

    inputs = dict(zip(Features._fields, features, strict=True))
    if network.text.encoder:
        inputs = {"texts": texts} | inputs
        tokens = {"tokens": inputs.pop("tokens")[:, : TOKENS // 2]}
        lengths = [{0: Dim("messages"), 1: Dim("length", max=TOKENS)}]
        _write(_Reading(network), tokens, lengths, ["texts"], folder / TEXT_GRAPH)
    rows = TILE * Dim("tiles")
    shapes = [{1 if name == "pairs" else 0: rows} for name in inputs]
    inputs["past"] = torch.zeros(window, memory.present().shape[1])
    outputs = ["probabilities", "present"]
    _write(_Linking(network), inputs, [(*shapes, None)], outputs, folder / GRAPH)


def _write(
    module: nn.Module, inputs: dict[str, Tensor], shapes: list[Any], outputs: list[str], path: Path
) -> None:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=tuple(shapes),
            opset_version=OPSET,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    graph = program.model.graph
    # As inputs, the weights keep their names and cannot be folded into the graph.
    for name in [name for name in module.state_dict() if name in graph.initializers]:
        weight = graph.initializers.pop(name)
        weight.const_value = None
        graph.inputs.append(weight)
    program.optimize()
    model = program.model_proto
    _read_weights_from(path.with_name(WEIGHTS), model.graph)
    _forget_origins(model)
    onnx.save(model, path)


def _blank_features(rows: int, candidates: int, ahead: int) -> list[Tensor]:
    return [
        torch.zeros(rows, TOKENS, dtype=torch.int32),
        torch.zeros(rows, MESSAGE_FEATURES),
        torch.zeros(PAIR_FEATURES, rows, candidates, dtype=torch.uint8),
        torch.zeros(rows, WITNESSES, dtype=torch.int32),
        *(torch.ones(rows, width, dtype=torch.bool) for width in (candidates, ahead, candidates)),
    ]


def _read_weights_from(path: Path, graph: onnx.GraphProto) -> None:
    """Replace each weight input by its bytes in the safetensors file, widened if need be."""
    stored = path.read_bytes()
    start = 8 + int.from_bytes(stored[:8], "little")
    header: dict[str, Any] = json.loads(stored[8:start])

    def refer_to(name: str, known_as: str) -> str:
        begin, end = header[name]["data_offsets"]
        tensor = graph.initializer.add(
            name=known_as, data_type=_TYPES[header[name]["dtype"]], dims=header[name]["shape"]
        )
        tensor.data_location = TensorProto.EXTERNAL
        place = {"location": path.name, "offset": start + begin, "length": end - begin}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return known_as

    for weight in [each for each in graph.input if each.name.startswith("network.")]:
        graph.input.remove(weight)
        name = weight.name.removeprefix("network.").replace("_scale", SCALE)
        if weight.type.tensor_type.elem_type == _TYPES[header[name]["dtype"]]:
            refer_to(name, weight.name)
        else:
            halves = [refer_to(name, name)]
            graph.node.insert(0, helper.make_node("Cast", halves, [weight.name], to=_TYPES["F32"]))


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
