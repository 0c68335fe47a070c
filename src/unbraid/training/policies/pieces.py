"""Gradients of a large network over many rows, in the memory of a few."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint


def in_pieces(function: Callable[..., Tensor], size: int, *inputs: Tensor) -> Tensor:
    """`function(*inputs)`, `size` rows at a time and keeping no activations.

    Links can so be sampled and rewarded first. The backward pass then runs each piece again, with
    the same dropout, and accumulates its gradients before it goes on to the next.
    """
    if len(inputs[0]) <= size:
        return function(*inputs)
    pieces = zip(*(torch.split(each, size) for each in inputs), strict=True)
    return torch.cat([checkpoint(function, *piece, use_reentrant=False) for piece in pieces])
