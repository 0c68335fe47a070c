"""Which weights are stored as int8, and the layers that run on them in an exported graph."""

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from unbraid.training.policies.network.encoder import ByteLinear

SCALE = ".scale"  # The suffix of the factors by which an int8 tensor's rows are multiplied.

# The largest weight in each kind of layer. Processors without VNNI add two products of a byte and a
# weight in 16 bits, which could overflow with weights past 64.
_LARGEST: dict[type, int] = {nn.Embedding: 127, ByteLinear: 63}


def compressed(module: nn.Module) -> dict[str, Tensor]:
    """The weights: those of tables and encoder layers in int8, and the rest in float16."""
    largest = {f"{name}.weight": _LARGEST.get(type(part)) for name, part in module.named_modules()}
    stored = {}
    for name, value in module.state_dict().items():
        value = value.cpu().contiguous()
        if top := largest.get(name):
            scale = stored[name + SCALE] = value.abs().amax(1, keepdim=True).clamp(min=1e-8) / top
            stored[name] = (value / scale).round().to(torch.int8)
        else:
            stored[name] = value.half() if value.is_floating_point() else value.clone()
    return stored


def expanded(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: value * stored.get(name + SCALE, 1)
        for name, value in stored.items()
        if not name.endswith(SCALE)
    }


def use_integers(module: nn.Module) -> None:
    """Ready `module` for export. It no longer gives right answers in PyTorch."""
    for name, layer in list(module.named_modules()):
        if type(layer) in _LARGEST:
            stand_in = _Linear(layer) if isinstance(layer, ByteLinear) else _Table(layer)
            module.set_submodule(name, stand_in)


class _Stored(nn.Module):
    """Has the names and shapes of a layer's stored weights. The graph will read their values."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.weight = nn.Buffer(layer.get_parameter("weight").detach().to(torch.int8))
        self.weight_scale = nn.Buffer(torch.ones(len(self.weight), 1))


class _Table(_Stored):
    def forward(self, tokens: Tensor) -> Tensor:
        rows, scales = (torch.embedding(each, tokens) for each in (self.weight, self.weight_scale))
        return rows.float() * scales


class _Linear(_Stored):
    def __init__(self, layer: ByteLinear) -> None:
        super().__init__(layer)
        self.step, self.zero, self.bias = layer.step, layer.zero, layer.bias

    def forward(self, vectors: Tensor) -> Tensor:
        step, zero = torch.tensor(self.step), torch.tensor(self.zero, dtype=torch.uint8)
        levels = symbolic(
            "QuantizeLinear", (vectors, step, zero), dtype=torch.uint8, shape=vectors.shape
        )
        return symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (levels, self.weight.T, step, self.weight_scale[:, 0], zero, None, self.bias),
            dtype=torch.float32,
            shape=(*vectors.shape[:-1], len(self.bias)),
            version=1,
        )
