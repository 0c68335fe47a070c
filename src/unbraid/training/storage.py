"""A policy to a model folder, and back."""

from pathlib import Path

import msgspec
import torch
from safetensors.torch import load_file, save_file

from unbraid.errors import UnbraidError
from unbraid.linking.folder import MANIFEST, WEIGHTS, WORDS, ModelFolder
from unbraid.linking.lexicon import Lexicon
from unbraid.linking.scoring import Model
from unbraid.training.export import export
from unbraid.training.integers import compressed, expanded
from unbraid.training.policies import any_settings, new_policy, policy_kinds
from unbraid.training.policies.network import Network
from unbraid.training.policy import Policy


def refuse_to_overwrite(output: Path) -> None:
    """Only a model, or an empty folder, may make way for a model."""
    is_model = (output / MANIFEST).exists() and (output / WORDS).exists()
    if output.exists() and not is_model and (output.is_file() or any(output.iterdir())):
        raise UnbraidError(f"{output}: exists and is not a model; choose another folder")


def save_model(path: Path, policy: Policy, lexicon: Lexicon, credits: list[str]) -> ModelFolder:
    """Write a new folder. Our own network is exported too, and then runs without PyTorch."""
    path.mkdir()
    save_file(compressed(policy), path / WEIGHTS)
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
    weights = expanded(load_file(folder.path / WEIGHTS))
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
