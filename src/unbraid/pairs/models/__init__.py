"""The networks that score pairs. Needs the `train` extra."""

from unbraid.pairs.models.registry import network_for
from unbraid.pairs.models.scorer import PairNetwork

__all__ = ["PairNetwork", "network_for"]
