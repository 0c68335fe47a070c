"""The loop that every kind of training shares: seeded, logged and resumable."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import fmean
from typing import Annotated, Literal, SupportsFloat

import msgspec
import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.optim import AdamW

from unbraid.errors import UnbraidError
from unbraid.files import replacing
from unbraid.training.policy import Fraction, Positive

Figures = dict[str, float]
Step = Callable[[np.random.Generator], Mapping[str, SupportsFloat]]
"""Draws a batch, accumulates its gradients, and returns figures to log.

They may be tensors, which are read only at a report, so that nothing waits for a GPU.
"""

Rate = Annotated[float, msgspec.Meta(ge=0)]
CHECKPOINT, LOG = "checkpoint.safetensors", "log.jsonl"

logger = logging.getLogger(__name__)


class Schedule(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    steps: Positive
    learning_rate: Rate = 1.5e-3
    embedding_rate: Rate = 1.0
    """The share of the rate at which embedding tables learn. They are the first to overfit."""
    encoder_rate: Rate = 1.0
    """Likewise for the layers of a pretrained encoder."""
    warm_up: Fraction = 0.06
    """The share of steps over which the rate rises. It then falls in a line."""
    decay_to: Fraction = 0.0
    """The share of the rate that is left at the last step."""
    weight_decay: Rate = 0.05
    """On the weights of linear layers."""
    clip: Annotated[float, msgspec.Meta(gt=0)] = 1.0
    """The largest norm of a gradient."""
    precision: Literal["float32", "bfloat16"] = "float32"
    """Of the forward pass. bfloat16 is twice as fast on hardware that has it, else slow."""
    report_every: Positive = 200
    """Steps between reports, each with a line in the log and a checkpoint."""

    def autocast(self, device: torch.device) -> torch.autocast:
        return torch.autocast(device.type, torch.bfloat16, enabled=self.precision == "bfloat16")

    def rate_at(self, step: int) -> float:
        rising = (step + 1) / max(self.warm_up * self.steps, 1)
        return self.learning_rate * min(rising, 1 - (1 - self.decay_to) * step / self.steps)


def optimise(
    module: nn.Module,
    schedule: Schedule,
    step: Step,
    folder: Path,
    seed: list[int],
    check: Callable[[], Figures] = dict,
) -> None:
    """Train `module`, from the checkpoint in `folder` if there is one. `check` gives dev figures.

    Each step is seeded by its number, so a resumed run ends with the same weights.
    """
    folder.mkdir(parents=True, exist_ok=True)
    optimiser = _optimiser(module, schedule)
    learning = [weights for group in optimiser.param_groups for weights in group["params"]]
    frozen = {weights for weights in module.parameters() if weights.requires_grad} - set(learning)
    for weights in frozen:
        weights.requires_grad_(False)
    done = _restore(folder / CHECKPOINT, module, optimiser)
    lines = [line for line in read_log(folder) if line["step"] <= done]
    figures: dict[str, list[SupportsFloat]] = defaultdict(list)
    started = time.perf_counter()
    for number in range(done + 1, schedule.steps + 1):
        random = np.random.default_rng([*seed, number])
        torch.manual_seed(int(random.integers(2**63)))
        module.train().zero_grad()
        for name, value in step(random).items():
            figures[name].append(value)
        figures["gradient"].append(nn.utils.clip_grad_norm_(module.parameters(), schedule.clip))
        for group in optimiser.param_groups:
            group["lr"] = schedule.rate_at(number - 1) * group["share"]
        optimiser.step()
        if number % schedule.report_every == 0 or number == schedule.steps:
            means = {name: fmean(map(float, values)) for name, values in figures.items()}
            if not math.isfinite(means["gradient"]):
                raise UnbraidError(f"{folder}: diverged by step {number}; lower `learning_rate`")
            line = {"step": number, "seconds": time.perf_counter() - started, **means, **check()}
            logger.info("%s: %s", folder.name, ", ".join(f"{k} {v:.4g}" for k, v in line.items()))
            lines.append(line)
            with replacing(folder / LOG) as draft:
                draft.write_bytes(msgspec.json.Encoder().encode_lines(lines))
            _checkpoint(folder / CHECKPOINT, module, optimiser, number)
            figures.clear()
            started = time.perf_counter()
    for weights in frozen:
        weights.requires_grad_(True)
    module.eval()


def finished(module: nn.Module, schedule: Schedule, folder: Path) -> bool:
    """Whether `optimise` has run to the end in `folder`. If so, `module` is as it left it."""
    return _restore(folder / CHECKPOINT, module) == schedule.steps


def read_log(folder: Path) -> list[Figures]:
    path = folder / LOG
    return msgspec.json.Decoder().decode_lines(path.read_bytes()) if path.exists() else []


def _optimiser(module: nn.Module, schedule: Schedule) -> AdamW:
    groups = defaultdict(list)  # By share of the rate, and weight decay.
    for path, weights in module.named_parameters():
        layer, _, name = path.rpartition(".")
        kind = module.get_submodule(layer) if name == "weight" else None
        share = schedule.encoder_rate if "encoder" in layer.split(".") else 1.0
        share = schedule.embedding_rate if isinstance(kind, nn.Embedding) else share
        if weights.requires_grad and share:
            groups[share, schedule.weight_decay * isinstance(kind, nn.Linear)].append(weights)
    settings = [
        {"params": params, "share": share, "weight_decay": decay}
        for (share, decay), params in groups.items()
    ]
    return AdamW(settings, fused=True)


def _checkpoint(path: Path, module: nn.Module, optimiser: AdamW, step: int) -> None:
    tensors = {f"weights/{name}": value for name, value in module.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    copies = {name: value.cpu().contiguous().clone() for name, value in tensors.items()}
    with replacing(path) as draft:
        save_file(copies | {"step": torch.tensor(step)}, draft)


def _restore(path: Path, module: nn.Module, optimiser: AdamW | None = None) -> int:
    """Load the checkpoint, if there is one, and return the steps that it has taken."""
    if not path.exists():
        return 0
    tensors = load_file(path)
    step = int(tensors.pop("step"))
    parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
    for key, value in tensors.items():
        part, _, name = key.partition("/")
        parts[part][name] = value
    module.load_state_dict(parts.pop("weights"))
    if optimiser:
        state = {int(index): tensors for index, tensors in parts.items()}
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return step
