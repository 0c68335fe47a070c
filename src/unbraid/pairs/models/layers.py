"""Layers over padded messages. Padding never reaches a real token's state, nor any pooled one."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import glu


class States(NamedTuple):
    values: Tensor  # [message, token, width], zero at padding.
    real: Tensor  # [message, token] true for a token, false for padding.

    def then(self, values: Tensor) -> "States":
        """The same tokens with new values."""
        return States(values * self.real[..., None], self.real)

    def total(self) -> Tensor:
        """[message, width] equation 3."""
        return self.values.float().sum(dim=1)

    def attended(self, query: Tensor) -> Tensor:
        """[message, width] equations 6 and 7, for a query [message, width]."""
        values = self.values.float()
        logits = (values * query[:, None]).sum(dim=2).masked_fill(~self.real, -torch.inf)
        return (logits.softmax(dim=1)[..., None] * values).sum(dim=1)


def attention_over_attention(first: States, second: States) -> Tensor:
    """[pair, width] equations 8 to 11. Each message needs a real token."""
    with torch.autocast(first.values.device.type, enabled=False):
        h1, h2 = first.values.float(), second.values.float()
        interaction = h1 @ h2.transpose(1, 2)  # [pair, n, m]
        rows, columns = first.real[:, :, None], second.real[:, None, :]
        alpha = interaction.masked_fill(~rows, -torch.inf).softmax(dim=1)
        beta = interaction.masked_fill(~columns, -torch.inf).softmax(dim=2)
        mean_beta = (beta * rows).sum(dim=1) / rows.sum(dim=1)  # [pair, m]
        gamma = alpha @ mean_beta[:, :, None]  # [pair, n, 1]
        return (gamma * h1).sum(dim=1)


class Convolution(nn.Module):
    """One output a token, through a ReLU or, if `gated`, equation 1."""

    def __init__(self, width: int, kernels: int, size: int, gated: bool = False) -> None:
        super().__init__()
        self.gated = gated
        self.convolve = nn.Conv1d(width, kernels * (1 + gated), size, padding=size // 2)

    def forward(self, states: States) -> States:
        tokens = states.real.shape[1]  # A kernel of even size gives one output too many.
        values = self.convolve(states.values.transpose(1, 2)).transpose(1, 2)[:, :tokens]
        return states.then(glu(values) if self.gated else values.relu())


class BiLstm(nn.Module):
    """Equation 2. Reversing each message in place is far faster on a CPU than packing it."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.forwards, self.backwards = (nn.LSTM(width, hidden, batch_first=True) for _ in range(2))

    def forward(self, states: States) -> States:
        values, real = states
        messages, tokens = (torch.arange(size, device=real.device) for size in real.shape)
        mirror = messages[:, None], (real.sum(dim=1, keepdim=True) - 1 - tokens) % len(tokens)
        backwards = self.backwards(values[mirror])[0][mirror]
        return states.then(torch.cat([self.forwards(values)[0], backwards], dim=2))


class HierarchicalCnn(nn.Module):
    """SHCNN's encoder: a single convolution beside a stack of two."""

    def __init__(self, width: int, kernels: int, size: int) -> None:
        super().__init__()
        self.low = Convolution(width, kernels, size)
        self.high = nn.Sequential(
            Convolution(width, kernels, size), Convolution(kernels, kernels, size)
        )

    def forward(self, states: States) -> States:
        both = self.low(states).values, self.high(states).values
        return States(torch.cat(both, dim=2), states.real)


def dense(width: int, hidden: int) -> nn.Module:
    """Equation 4, before its sigmoid."""
    return nn.Sequential(nn.Linear(width, hidden), nn.ELU(), nn.Linear(hidden, 1))
