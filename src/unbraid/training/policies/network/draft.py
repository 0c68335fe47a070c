"""The first scores: a narrow layer over every candidate."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from unbraid.linking.features import PAIR_FEATURES
from unbraid.training.policies.network.bands import Memory, band_dots, tiles
from unbraid.training.policies.network.settings import DOTS, NetworkSettings

LIKENESSES = DOTS + 1


class Draft(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        width, hidden = settings.width, settings.draft_width
        self.norm = nn.LayerNorm(width)
        self.query, self.key = nn.Linear(width, width), nn.Linear(width, width)
        self.from_message = nn.Linear(width, hidden)
        self.from_pair = nn.Linear(PAIR_FEATURES, hidden, bias=False)
        self.from_likeness = nn.Linear(LIKENESSES, hidden, bias=False)
        self.out = nn.Linear(hidden, 2)

    def forward(
        self, topics: Tensor, vectors: Tensor, pairs: Tensor, memory: Memory
    ) -> tuple[Tensor, Tensor]:
        """[message, candidate, 2] logits of "is the parent" and "is in the same conversation",
        and the [message, candidate, LIKENESSES] dot products that went into them.
        """
        normed, topics = self.norm(vectors), 2 * normalize(topics, dim=1)
        queries = self.query(normed) * (normed.shape[1] / DOTS) ** -0.5
        dots = _dots(queries, self.key(normed), DOTS, memory), _dots(topics, topics, 1, memory)
        likeness = torch.cat(dots, dim=1).permute(0, 2, 3, 1).flatten(0, 1)
        hidden = self.from_pair(pairs) + self.from_likeness(likeness)
        return self.out((hidden + self.from_message(normed)[:, None]).relu()).float(), likeness


def _dots(queries: Tensor, keys: Tensor, heads: int, memory: Memory) -> Tensor:
    """[tile, head, TILE, candidate]"""
    candidates = tiles(memory.table(keys), memory.window, memory.window, 0)
    return band_dots(queries.unflatten(1, (heads, -1)), candidates.unflatten(2, (heads, -1)))
