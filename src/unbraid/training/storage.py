"""A policy to a model folder, and back. Embedding tables are kept in int8, the rest in float16."""

from pathlib import Path

import msgspec
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from unbraid.linking.folder import GRAPH, MANIFEST, WEIGHTS, ModelFolder
from unbraid.linking.lexicon import Lexicon
from unbraid.linking.scoring import Model
from unbraid.training.export import SCALE, export
from unbraid.training.policies import AnyPolicySettings, new_policy
from unbraid.training.policies.network import Network
from unbraid.training.policy import Policy


def save_model(path: Path, policy: Policy, lexicon: Lexicon, credits: list[str]) -> ModelFolder:
    """Write a new folder. Our own network is exported too, and then runs without PyTorch."""
    path.mkdir()
    save_file(_compressed(policy), path / WEIGHTS)
    (path / WEIGHTS).chmod(path.stat().st_mode & 0o666)
    if isinstance(policy, Network):
        export(policy, path / WEIGHTS, path / GRAPH)
    settings = msgspec.to_builtins(policy.settings)
    return ModelFolder.seal(path, lexicon, policy.reach, settings, credits)


def load_policy(folder: ModelFolder) -> tuple[Policy, Lexicon]:
    """The folder's policy, ready to be run or trained further."""
    lexicon = folder.lexicon()
    stored = load_file(folder.path / WEIGHTS)
    weights = {
        name: value * stored.get(name + SCALE, 1)
        for name, value in stored.items()
        if not name.endswith(SCALE)
    }
    try:
        settings = msgspec.convert(folder.manifest.policy, AnyPolicySettings)
        policy = new_policy(settings, lexicon.tokenizer.get_vocab_size())
        policy.load_state_dict(weights)
    except (msgspec.ValidationError, RuntimeError) as error:
        raise folder.damaged(MANIFEST, "its policy does not fit its weights") from error
    return policy.eval(), lexicon


def runnable_model(folder: ModelFolder) -> Model:
    """The folder's graph if it has one, or else its policy in PyTorch."""
    if folder.is_exported:
        return folder.exported_model()
    policy, lexicon = load_policy(folder)
    return Model(lexicon, policy)


def _compressed(policy: Policy) -> dict[str, Tensor]:
    tables = {
        f"{name}.weight" for name, part in policy.named_modules() if isinstance(part, nn.Embedding)
    }
    stored = {}
    for name, value in policy.state_dict().items():
        value = value.cpu().contiguous()
        if name in tables:
            scale = stored[name + SCALE] = value.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
            stored[name] = (value / scale).round().to(torch.int8)
        else:
            stored[name] = value.half() if value.is_floating_point() else value.clone()
    return stored
