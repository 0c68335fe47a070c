"""Workers on this machine or on a Dask cluster, both as a standard executor."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor
from contextlib import contextmanager

from unbraid.errors import UnbraidError, needs_extra

logger = logging.getLogger(__name__)

PATIENCE = 10  # Seconds to wait for a scheduler.


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield pool
    except BrokenExecutor as error:
        raise UnbraidError(
            "a worker process died; if memory ran out, use fewer jobs, and in a script, "
            "call unbraid under `if __name__ == '__main__':`"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """End this worker quietly on Ctrl-C, and when its parent ends, however that happens."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor and its number of threads. The scheduler reruns what a lost worker had."""
    with needs_extra("cluster"):
        import distributed

    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UnbraidError(
            f"{address}: no Dask scheduler answers there; give one as tcp://HOST:PORT"
        ) from error
    with client:
        try:
            if not client.nthreads():
                logger.info("%s has no workers yet; waiting for one", address)
                client.wait_for_workers(1)
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except (distributed.KilledWorker, CancelledError) as error:
            raise UnbraidError(
                f"{address}: the scheduler was lost, or one task killed several workers; "
                "see the cluster's logs"
            ) from error
