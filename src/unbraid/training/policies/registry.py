"""Which policy each kind of settings builds."""

from unbraid.training.policies.network import Network, NetworkSettings
from unbraid.training.policy import Policy

AnyPolicySettings = NetworkSettings


def new_policy(settings: AnyPolicySettings, vocabulary: int) -> Policy:
    """An untrained policy."""
    return Network(settings, vocabulary)
