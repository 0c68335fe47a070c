"""Messages placed as they arrive, and the state that outlives the process."""

from unbraid.live.threader import Threader

__all__ = ["Threader"]
