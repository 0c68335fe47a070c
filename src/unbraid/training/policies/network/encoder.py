"""The first layers of a pretrained BERT, in a form that runs in 8-bit integers."""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention

from unbraid.linking.stretch import TOKENS

# Our layers, each with the ones of BERT's whose weights it starts from.
_FROM_BERT = {
    "attend": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "mix": ["attention.output.dense"],
    "mixed": ["attention.output.LayerNorm"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
    "contracted": ["output.LayerNorm"],
}


class ByteLinear(nn.Linear):
    """A linear layer that learns to do with the inputs that a byte can hold: `step` (b - `zero`).

    As that range is fixed, a message's vector never depends on the others in its batch.
    """

    def __init__(self, inputs: int, outputs: int, step: float = 1 / 24, zero: int = 128) -> None:
        super().__init__(inputs, outputs)
        self.step, self.zero = step, zero

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.clamp(-self.zero * self.step, (255 - self.zero) * self.step))


class _Packing:
    """Between [message, token, width] and a list of the `real` tokens, which is half as long."""

    def __init__(self, real: Tensor | None) -> None:
        self._real = real  # [message, token]; None if there is no padding.
        self.visible = None if real is None else real[:, None, None]
        if real is not None:
            self._places = real.flatten().nonzero()[:, 0]

    def pack(self, padded: Tensor) -> Tensor:
        return padded if self._real is None else padded.flatten(0, 1).index_select(0, self._places)

    def unpack(self, packed: Tensor) -> Tensor:
        if self._real is None:
            return packed
        padded = packed.new_zeros(self._real.numel(), packed.shape[1])
        return padded.index_copy_(0, self._places, packed).view(*self._real.shape, -1)


class _Layer(nn.Module):
    def __init__(self, width: int, heads: int, inner: int) -> None:
        super().__init__()
        self.heads = heads
        self.attend, self.mix = ByteLinear(width, 3 * width), ByteLinear(width, width)
        self.expand = ByteLinear(width, inner)
        self.contract = ByteLinear(inner, width, step=1 / 48, zero=12)  # GELU is over -0.17.
        self.mixed, self.contracted = nn.LayerNorm(width), nn.LayerNorm(width)

    def forward(self, vectors: Tensor, packing: _Packing) -> Tensor:
        query, key, value = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2)  # [message, head, token, width]
            for part in packing.unpack(self.attend(vectors)).split(vectors.shape[-1], dim=2)
        )
        heard = scaled_dot_product_attention(query, key, value, packing.visible)
        vectors = self.mixed(vectors + self.mix(packing.pack(heard.transpose(1, 2).flatten(2))))
        result: Tensor = self.contracted(vectors + self.contract(gelu(self.expand(vectors))))
        return result


class Encoder(nn.Module):
    """Reads a message's tokens, without the [CLS] and [SEP] that would cost an eighth more."""

    def __init__(self, layers: int, width: int, heads: int, inner: int) -> None:
        super().__init__()
        self.place = nn.Parameter(torch.zeros(TOKENS, width))
        self.norm = nn.LayerNorm(width)
        self.layers = nn.ModuleList(_Layer(width, heads, inner) for _ in range(layers))

    def forward(self, vectors: Tensor, real: Tensor | None) -> Tensor:
        """[message, token, width] again. `real` [message, token] is false for padding."""
        packing = _Packing(real)
        vectors = self.norm(packing.pack(vectors + self.place[: vectors.shape[1]]))
        for layer in self.layers:
            vectors = layer(vectors, packing)
        return packing.unpack(vectors)

    def start_from(self, bert: dict[str, Tensor]) -> None:
        """Take the weights of a BERT. Raises KeyError or RuntimeError if they do not fit."""
        places = bert["embeddings.position_embeddings.weight"][1 : TOKENS + 1]
        weights = {"place": places + bert["embeddings.token_type_embeddings.weight"][0]}
        for kind in ("weight", "bias"):
            weights[f"norm.{kind}"] = bert[f"embeddings.LayerNorm.{kind}"]
            for number in range(len(self.layers)):
                for ours, theirs in _FROM_BERT.items():
                    parts = [bert[f"encoder.layer.{number}.{each}.{kind}"] for each in theirs]
                    weights[f"layers.{number}.{ours}.{kind}"] = torch.cat(parts)
        self.load_state_dict(weights)
