"""The two ways to end a parallel run: a stream of rows, or a folder of Parquet parts."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path

import msgspec

from unbraid.chat import Message, Row
from unbraid.errors import UnbraidError
from unbraid.files import replacing
from unbraid.linking.decoding import Decoder
from unbraid.linking.native import ignoring_native
from unbraid.linking.stretch import Array
from unbraid.outputs.tables import write_parquet
from unbraid.parallel.blocks import Block
from unbraid.parallel.units import ChannelNames, Share, units, unmarked
from unbraid.parallel.work import Job
from unbraid.parallel.workers import Task, Workers
from unbraid.readers import Source, read_with

_PART = re.compile(r"part-\d+\.parquet")


def link_in_parallel(source: Source, job: Job, workers: Workers) -> Iterator[Row]:
    run = _Run(source, job)
    for rows in workers.run(lambda count: map(run.rows_task, run.units())):
        yield from rows
    run.check_not_empty()


def write_parts(
    source: Source,
    job: Job,
    workers: Workers,
    folder: Path,
    watch: Callable[[Iterable[None]], Iterable[None]] = iter,
) -> None:
    """Parts that hold the rows in the order of their names. `watch` sees each being finished."""
    is_replaceable = folder.is_dir() and all(_PART.fullmatch(p.name) for p in folder.iterdir())
    if folder.exists() and not is_replaceable:
        raise UnbraidError(f"{folder}: something else is already there; choose another path")
    run = _Run(source, job)
    with replacing(folder) as draft:
        draft.mkdir()

        def plan(count: int) -> Iterator[Task[None]]:
            for number, unit in enumerate(run.units(fewest_shares=count)):
                yield run.part_task(unit, draft / f"part-{number:08}.parquet")

        for _ in watch(workers.run(plan)):
            pass
        run.check_not_empty()


class _Run:
    """The pass in order: it decodes blocks, and gives channels their final names."""

    def __init__(self, source: Source, job: Job) -> None:
        self._source, self._job, self._reach = source, job, job.model().scorer.reach
        self._decoder, self._names = Decoder(self._reach.window), ChannelNames()

    def units(self, fewest_shares: int | None = None) -> Iterator[Block | Share]:
        return units(self._source, self._job.options, self._reach, fewest_shares)

    def check_not_empty(self) -> None:
        """Files that gave no row are refused in the reader's own words."""
        if not self._names:
            next(read_with(self._source, self._job.options), None)

    def rows_task(self, unit: Block | Share) -> Task[list[Row]]:
        if isinstance(unit, Share):
            return Task(partial(self._job.link_share, unit), self._received, unit.size)
        work = partial(self._job.score_block, msgspec.json.encode(unit.seen), unit.own)
        return Task(work, partial(self._decoded, unit.messages), unit.size)

    def part_task(self, unit: Block | Share, part: Path) -> Task[None]:
        if isinstance(unit, Share):
            work = partial(self._job.write_share, unit, part)
            return Task(work, partial(self._rename_in, part), unit.size, holds_messages=False)
        task = self.rows_task(unit)
        return Task(task.work, lambda scores: write_parquet(task.finish(scores), part), task.size)

    def _received(self, rows: bytes) -> list[Row]:
        return self._named(msgspec.json.decode(rows, type=list[Row]))

    def _decoded(self, messages: list[Message], probabilities: Array) -> list[Row]:
        def decode(shown: Iterable[Message]) -> list[Row]:
            return self._decoder.decode(list(shown), probabilities)

        is_hidden = self._job.ignore_native
        return self._named(
            list(ignoring_native(decode, messages)) if is_hidden else decode(messages)
        )

    def _named(self, rows: list[Row]) -> list[Row]:
        for row in rows:
            row.channel = self._names[row.channel]
        return rows

    def _rename_in(self, part: Path, counts: dict[str, int]) -> None:
        """Rewrite a worker's part if an earlier file turns out to have taken a channel's name."""
        names = [self._names[marked] for marked in counts]
        if names == list(map(unmarked, counts)):
            return
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile, ParquetWriter

        channels = chain.from_iterable(map(repeat, names, counts.values()))
        with (
            replacing(part) as draft,
            ParquetFile(part) as old,
            ParquetWriter(draft, old.schema_arrow, compression="zstd") as new,
        ):
            for batch in old.iter_batches():
                column = pa.array(islice(channels, len(batch)), pa.string())
                new.write_batch(batch.set_column(0, "channel", column))
