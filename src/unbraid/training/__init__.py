"""Training: policies, recipes and their stages, and export. Needs the `train` extra."""

from unbraid.training.adaptation import adapt
from unbraid.training.policies import register_policy
from unbraid.training.policy import Policy, PolicySettings, Scores
from unbraid.training.run import train

__all__ = ["Policy", "PolicySettings", "Scores", "adapt", "register_policy", "train"]
