"""Training a pair model: epochs of the shared loop, of which the best on validation is kept."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, SupportsFloat

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from unbraid.pairs.classifier import PairModel
from unbraid.pairs.models import PairNetwork, network_for
from unbraid.pairs.recipe import Recipe
from unbraid.pairs.scores import PairScores, best_threshold
from unbraid.pairs.sets import PairSet
from unbraid.training.devices import usable_device
from unbraid.training.optimisation import Figures, optimise


def fit(pair_set: PairSet, recipe: Recipe, work: Path, device: str | None = None) -> PairModel:
    """Train, or resume from the checkpoint that the same pairs and recipe left under `work`."""
    torch.manual_seed(recipe.seed)
    network = network_for(recipe).untrained(recipe, pair_set).to(usable_device(device))
    model, progress = PairModel(network, pair_set.task, 0.5), _Progress(network)
    course, pairs = network.course(pair_set), pair_set.validation

    def step(random: np.random.Generator) -> Mapping[str, SupportsFloat]:
        progress.steps += 1
        return course.step_at(int(progress.steps) - 1)(random)

    def check() -> Figures:
        found = model.probabilities(pair_set.messages, pairs.first, pairs.second)
        scores = PairScores.of(found, pairs.label, best_threshold(found, pairs.label))
        progress.keep_if_best(scores)
        return {"validation_f1": scores.f1}

    schedule = recipe.schedule(course.steps_per_epoch)
    optimise(progress, schedule, step, work / _run_name(pair_set, network), [recipe.seed], check)
    model.threshold = progress.return_to_best()
    return model


class _Progress(nn.Module):
    """A network and the state of its training, so that one checkpoint holds both."""

    steps: Tensor
    best: Tensor  # F1 and threshold.
    best_weights: Tensor

    def __init__(self, network: PairNetwork[Any]) -> None:
        super().__init__()
        self.network = network
        self.trained = [each for each in network.parameters() if each.requires_grad]
        self.register_buffer("steps", torch.tensor(0))
        self.register_buffer("best", torch.tensor([-1.0, 0.5], dtype=torch.float64))
        self.register_buffer("best_weights", self._weights())

    def _weights(self) -> Tensor:
        return nn.utils.parameters_to_vector(self.trained).detach()

    def keep_if_best(self, scores: PairScores) -> None:
        if scores.f1 >= self.best[0]:
            self.best = self.best.new_tensor([scores.f1, scores.threshold])
            self.best_weights = self._weights()

    def return_to_best(self) -> float:
        """Restore the best epoch's weights, and give its threshold."""
        nn.utils.vector_to_parameters(self.best_weights, self.trained)
        return float(self.best[1])


def _run_name(pair_set: PairSet, network: PairNetwork[Any]) -> str:
    """Changes with the pairs, the recipe and the starting weights."""
    recipe = network.recipe
    digest = hashlib.sha256(msgspec.json.encode([recipe, pair_set.task, pair_set.chat]))
    for pairs in (pair_set.train, pair_set.validation):
        digest.update(np.stack([pairs.first, pairs.second, pairs.label]).tobytes())
    for weights in network.parameters():
        digest.update(weights.numpy(force=True).tobytes())
    return f"{recipe.model}-{digest.hexdigest()[:8]}"
