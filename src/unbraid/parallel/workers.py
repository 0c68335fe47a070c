"""Workers score, or link whole files; one pass here takes their results in order."""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from unbraid.errors import UnbraidError
from unbraid.parallel import units
from unbraid.parallel.work import with_notices

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

logger = logging.getLogger(__name__)

T = TypeVar("T")
MOST_HELD = 16  # Units whose messages wait in memory. One pass cannot keep up with more.


@dataclass(frozen=True)
class Task(Generic[T]):
    work: Callable[[], Any]
    """Runs on a worker, and may be run again."""
    finish: Callable[[Any], T]
    """Takes its result here, in order."""
    size: int
    holds_messages: bool = True


@dataclass(frozen=True)
class Workers:
    """`jobs` processes (None: one for each core), or those of a Dask `scheduler`."""

    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise UnbraidError(f"jobs: {self.jobs} is too few; give 1 or more")

    @property
    def processes(self) -> int:
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        return self.jobs or cores or 1

    @property
    def is_alone(self) -> bool:
        return self.scheduler is None and self.processes == 1

    def run(self, plan: Callable[[int], Iterator[Task[T]]]) -> Iterator[T]:
        """Finish in order the tasks that `plan` makes for a number of workers."""
        if self.scheduler is not None:
            from unbraid.parallel.pools import cluster

            with cluster(self.scheduler) as (executor, threads):
                yield from _in_order(plan(threads), executor, threads)
            return
        tasks, is_large = _looked_into(plan(self.processes))
        if self.is_alone or not is_large:
            yield from (task.finish(task.work()) for task in tasks)
            return
        from unbraid.parallel.pools import processes

        with processes(self.processes) as executor:
            yield from _in_order(tasks, executor, self.processes)


def _looked_into(tasks: Iterator[Task[T]]) -> tuple[Iterator[Task[T]], bool]:
    """The same tasks, and whether there is enough work to repay starting processes."""
    opening = []
    for task in tasks:
        opening.append(task)
        if len(opening) > 1 and sum(each.size for each in opening) > 1.5 * units.UNIT_BYTES:
            return chain(iter(opening), tasks), True
    return iter(opening), False


def _in_order(tasks: Iterable[Task[T]], executor: "Executor", workers: int) -> Iterator[T]:
    pending: deque[tuple[Future[tuple[Any, list[str]]], Callable[[Any], T], bool]] = deque()
    held = 0

    def finish_first() -> T:
        nonlocal held
        future, finish, holds_messages = pending.popleft()
        held -= holds_messages
        result, notices = future.result()
        for notice in notices:
            logger.info("%s", notice)
        return finish(result)

    for task in tasks:
        pending.append((executor.submit(with_notices, task.work), task.finish, task.holds_messages))
        held += task.holds_messages
        while held >= min(workers + 2, MOST_HELD):
            yield finish_first()
    while pending:
        yield finish_first()
