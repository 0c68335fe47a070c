"""The policies that a recipe can name."""

from unbraid.training.policies.registry import AnyPolicySettings, new_policy

__all__ = ["AnyPolicySettings", "new_policy"]
