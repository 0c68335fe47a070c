"""Where PyTorch runs."""

import torch

from unbraid.errors import UnbraidError


def usable_device(name: str | None = None) -> torch.device:
    """By default, a GPU if there is one."""
    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (AssertionError, RuntimeError) as error:
        raise UnbraidError(f"{name}: is not a device that PyTorch has here; try cpu") from error
