"""The policies that a recipe can name."""

from unbraid.training.policies.registry import (
    any_settings,
    new_policy,
    policy_kinds,
    register_policy,
)

__all__ = ["any_settings", "new_policy", "policy_kinds", "register_policy"]
