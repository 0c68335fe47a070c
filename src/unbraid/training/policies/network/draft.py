"""The first scores: a narrow layer over every candidate."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from unbraid.linking.features import PAIR_FEATURES
from unbraid.training.policies.network.bands import Memory, band_dots, by_head, tiles, to_planes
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
        """[2, message, candidate] logits of "is the parent" and "is in the same conversation",
        and the facts that went into them: `pairs`, each followed by LIKENESSES dot products.
        """
        normed, topics = self.norm(vectors), 2 * normalize(topics, dim=1)
        queries = self.query(normed) * (normed.shape[1] / DOTS) ** -0.5
        dots = _dots(queries, self.key(normed), DOTS, memory), _dots(topics, topics, 1, memory)
        likeness = torch.cat(dots).flatten(1).T.unflatten(0, (-1, pairs.shape[1]))
        facts = torch.cat([pairs, likeness], dim=2)
        weight = torch.cat([self.from_pair.weight, self.from_likeness.weight], dim=1)
        hidden = (facts @ weight.T + self.from_message(normed)[:, None]).relu()
        return to_planes(self.out, hidden).float() + self.out.bias[:, None, None], facts


def _dots(queries: Tensor, keys: Tensor, heads: int, memory: Memory) -> Tensor:
    """[head, message, candidate]"""
    candidates = tiles(by_head(memory.table(keys), heads), memory.window, memory.window, 0)
    return band_dots(by_head(queries, heads), candidates)
