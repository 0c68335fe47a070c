"""Our own policy, which the shipped models use."""

from unbraid.training.policies.network.network import Network
from unbraid.training.policies.network.settings import NetworkSettings

__all__ = ["Network", "NetworkSettings"]
