"""How near predicted links, threads and conversations are to the gold ones."""

from unbraid.metrics.conversations import adjusted_rand, scaled_vi
from unbraid.metrics.threads import thread_fbcubed

__all__ = ["adjusted_rand", "scaled_vi", "thread_fbcubed"]
