"""How near predicted links, threads and conversations are to the gold ones."""

from unbraid.metrics.rewards import adjusted_rand, scaled_vi, thread_fbcubed

__all__ = ["adjusted_rand", "scaled_vi", "thread_fbcubed"]
