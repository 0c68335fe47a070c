"""`split` over several processes or a cluster, with the same rows as one process gives."""

from unbraid.parallel.splitting import link_in_parallel, write_parts
from unbraid.parallel.work import Job
from unbraid.parallel.workers import Workers

__all__ = ["Job", "Workers", "link_in_parallel", "write_parts"]
