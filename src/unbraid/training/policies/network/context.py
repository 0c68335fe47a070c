"""Messages inform their neighbours, through attention that knows how each two are related."""

import torch
from torch import Tensor, nn

from unbraid.training.policies.network.bands import (
    Memory,
    band_dots,
    band_sums,
    by_head,
    later_pairs,
    tiles,
    to_planes,
)
from unbraid.training.policies.network.settings import NetworkSettings


class Relations(nn.Module):
    """Features of (message, candidate) pairs to a vector for each neighbour, behind and ahead."""

    def __init__(self, features: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.settings = settings
        self.from_later = nn.Linear(features, settings.relation_width)
        self.from_earlier = nn.Linear(features, settings.relation_width)

    def forward(self, pairs: Tensor) -> Tensor:
        """[message, candidate, feature] to [message, band, relation width]"""
        later = self.from_later(later_pairs(pairs, self.settings.look_ahead))
        return torch.cat([later, self.from_earlier(pairs[:, : self.settings.context + 1])], dim=1)


class ContextLayer(nn.Module):
    """Pre-norm attention over a band. Relations bias the attention and add to its values."""

    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        self.settings = settings
        width, heads = settings.width, settings.heads
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))
        self.bias = nn.Linear(settings.relation_width, heads, bias=False)
        self.mix = nn.Linear(width + heads * settings.relation_width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, vectors: Tensor, relations: Tensor, hidden: Tensor, memory: Memory) -> Tensor:
        """[message, width] again. `hidden` [message, band] is added to the attention logits."""
        settings, normed = self.settings, self.norm(vectors)
        heads, band = settings.heads, (memory.window, settings.context, settings.look_ahead)
        table = memory.table(normed)
        keys, values = (
            tiles(by_head(each(table), heads), *band) for each in (self.key, self.value)
        )
        queries = by_head(self.query(normed) * keys.shape[3] ** -0.5, heads)
        logits = band_dots(queries, keys) + to_planes(self.bias, relations) + hidden
        weights = logits.softmax(dim=2).to(values.dtype)  # [head, message, band]
        heard = band_sums(weights, values)
        how_related = (weights.transpose(0, 1) @ relations).flatten(1)
        vectors = vectors + self.dropout(self.mix(torch.cat([heard, how_related], dim=1)))
        return vectors + self.dropout(self.feed_forward(vectors))  # type: ignore[no-any-return]
