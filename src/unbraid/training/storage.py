"""A policy to a model folder, and back. Tables and encoder layers are int8, the rest float16."""

from pathlib import Path

import msgspec
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from unbraid.errors import UnbraidError
from unbraid.linking.folder import MANIFEST, WEIGHTS, WORDS, ModelFolder
from unbraid.linking.lexicon import Lexicon
from unbraid.linking.scoring import Model
from unbraid.training.export import SCALE, export
from unbraid.training.policies import any_settings, new_policy, policy_kinds
from unbraid.training.policies.network import Network
from unbraid.training.policies.network.encoder import ByteLinear
from unbraid.training.policy import Policy

# The largest int8 weight in each kind of layer. Processors without VNNI add two products of a byte
# and a weight in 16 bits, which could overflow with weights past 64.
_LARGEST: dict[type, int] = {nn.Embedding: 127, ByteLinear: 63}


def refuse_to_overwrite(output: Path) -> None:
    """Only a model, or an empty folder, may make way for a model."""
    is_model = (output / MANIFEST).exists() and (output / WORDS).exists()
    if output.exists() and not is_model and (output.is_file() or any(output.iterdir())):
        raise UnbraidError(f"{output}: exists and is not a model; choose another folder")


def save_model(path: Path, policy: Policy, lexicon: Lexicon, credits: list[str]) -> ModelFolder:
    """Write a new folder. Our own network is exported too, and then runs without PyTorch."""
    path.mkdir()
    save_file(_compressed(policy), path / WEIGHTS)
    (path / WEIGHTS).chmod(path.stat().st_mode & 0o666)
    if isinstance(policy, Network):
        export(policy, path)
    settings = msgspec.to_builtins(policy.settings)
    return ModelFolder.seal(path, lexicon, policy.reach, settings, credits)


def load_policy(folder: ModelFolder) -> tuple[Policy, Lexicon]:
    """The folder's policy, ready to be run or trained further."""
    if (kind := str(folder.manifest.policy.get("kind"))) not in policy_kinds():
        raise UnbraidError(
            f"{folder.path}: its policy, {kind!r}, is not installed; "
            "install or register it (docs/policies.md)"
        )
    lexicon = folder.lexicon()
    stored = load_file(folder.path / WEIGHTS)
    weights = {
        name: value * stored.get(name + SCALE, 1)
        for name, value in stored.items()
        if not name.endswith(SCALE)
    }
    try:
        settings = msgspec.convert(folder.manifest.policy, any_settings())
        policy = new_policy(settings, lexicon.tokenizer.get_vocab_size())
        policy.load_state_dict(weights)
    except (ValueError, RuntimeError) as error:
        raise folder.damaged(MANIFEST, "its policy does not fit its weights") from error
    return policy.eval(), lexicon


def runnable_model(folder: ModelFolder, device: torch.device | None = None) -> Model:
    """On a CPU, the folder's graph if it has one. Otherwise its policy in PyTorch."""
    if folder.is_exported and (device is None or device.type == "cpu"):
        return folder.exported_model()
    policy, lexicon = load_policy(folder)
    return Model(lexicon, policy.to(device))


def _compressed(policy: Policy) -> dict[str, Tensor]:
    largest = {f"{name}.weight": _LARGEST.get(type(part)) for name, part in policy.named_modules()}
    stored = {}
    for name, value in policy.state_dict().items():
        value = value.cpu().contiguous()
        if top := largest.get(name):
            scale = stored[name + SCALE] = value.abs().amax(1, keepdim=True).clamp(min=1e-8) / top
            stored[name] = (value / scale).round().to(torch.int8)
        else:
            stored[name] = value.half() if value.is_floating_point() else value.clone()
    return stored
