"""Products between each message and a band of its neighbours, as small dense tiles.

A band runs from `ahead` messages after a message, through itself, to `behind` messages before it.
A table holds `window` rows of the past and then one row for each message.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from unbraid.linking.runtime import TILE


def by_head(vectors: Tensor, heads: int) -> Tensor:
    """[row, heads * width] to [head, row, width]"""
    return torch.unflatten(vectors, 1, (heads, -1)).transpose(0, 1)


def tiles(table: Tensor, window: int, behind: int, ahead: int) -> Tensor:
    """[head, row, width] to [head, tile, neighbour, width]: what a tile reaches, latest first."""
    rows = table.shape[1]
    last_of_tile = torch.arange(window + TILE - 1, rows, TILE, device=table.device)
    offsets = torch.arange(ahead, -behind - TILE, -1, device=table.device)
    return pick(table, (last_of_tile[:, None] + offsets).clamp(max=rows - 1), dim=1)


def band_dots(queries: Tensor, keys: Tensor) -> Tensor:
    """[head, message, width] by [head, tile, neighbour, width] to [head, message, band]"""
    neighbours = keys.shape[2]
    dots: Tensor = queries.unflatten(1, (-1, TILE)) @ keys.mT
    # Each row's band starts one column further left than the last, so shorter rows line them up.
    sheared: Tensor = dots.flatten(2)[:, :, TILE - 1 : -1].unflatten(2, (TILE, neighbours - 1))
    return sheared[..., : neighbours - TILE + 1].flatten(1, 2)


def band_sums(weights: Tensor, values: Tensor) -> Tensor:
    """[head, message, band] by [head, tile, neighbour, width] to [message, head * width]"""
    rows = pad(weights, (0, TILE - 2)).unflatten(1, (-1, TILE)).flatten(2)
    dense: Tensor = pad(rows, (TILE - 1, 1)).unflatten(2, (TILE, -1))
    return (dense @ values).flatten(1, 2).transpose(0, 1).flatten(1)


def to_planes(layer: nn.Linear, cells: Tensor) -> Tensor:
    """`layer`, without its bias, from [message, band, feature] to [output, message, band].

    A few outputs are several times quicker to work with as whole planes than side by side.
    """
    return torch.unflatten(layer.weight @ cells.flatten(0, 1).T, 1, (-1, cells.shape[1]))


def later_pairs(pairs: Tensor, ahead: int) -> Tensor:
    """[message, candidate, ...] to [message, ahead, ...]: the pairs in which it is the candidate.

    The furthest comes first, as in a band. Past the end, the last row stands in.
    """
    rows, candidates = pairs.shape[:2]
    distance = torch.arange(ahead, 0, -1, device=pairs.device)
    later = (torch.arange(rows, device=pairs.device)[:, None] + distance).clamp(max=rows - 1)
    return pick(pairs.flatten(0, 1), later * candidates + distance)


def pick(table: Tensor, index: Tensor, dim: int = 0) -> Tensor:
    """`table[index]` along `dim`, by the operator that is quickest to differentiate."""
    return torch.unflatten(table.index_select(dim, index.flatten()), dim, (-1, *index.shape[1:]))


class Memory:
    """What the last `window` messages held at each layer, so that they need not be read again."""

    def __init__(self, window: int, past: Tensor | None = None) -> None:
        self.window = window
        self._past = past  # [window, all layers' widths]; None at the start of a chat.
        self._parts: list[Tensor] = []

    def table(self, present: Tensor) -> Tensor:
        """[message, width] to [window + message, width]. Layers must call in a fixed order."""
        start = sum(part.shape[1] for part in self._parts)
        self._parts.append(present)
        if self._past is None:
            return pad(present, (0, 0, self.window, 0))
        return torch.cat([self._past[:, start : start + present.shape[1]], present])

    def present(self) -> Tensor:
        """[message, all layers' widths]"""
        return torch.cat(self._parts, dim=1)
