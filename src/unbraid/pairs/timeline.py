"""Messages on a time line, and the pairs that lie close together on it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise, starmap
from typing import Any

import numpy as np

from unbraid.chat import Message
from unbraid.linking.stretch import Array
from unbraid.readers import Options, Source, read_with

HOUR = 3600.0


def interleaved(source: Source, /, **reading: Any) -> Iterator[Message]:
    """As `unbraid.read`, but a channel's topics stay mixed in the order of time."""
    return read_with(source, replace(Options(**reading), topics_apart=False))


def channels(messages: Iterable[Message]) -> Iterator[list[Message]]:
    """Each channel's messages come together and in order."""
    return (list(run) for _, run in groupby(messages, lambda message: message.channel))


def _channel_slices(messages: Sequence[Message]) -> list[slice]:
    ends = accumulate(map(len, channels(messages)), initial=0)
    return list(starmap(slice, pairwise(ends)))


def clock(messages: Sequence[Message]) -> Array:
    """[message] seconds that never run back in a channel. A missing stamp takes a neighbour's."""
    stamps = np.array([message.seconds for message in messages], float)
    for run in _channel_slices(messages):
        rising = np.fmax.accumulate(stamps[run])
        stamps[run] = np.fmax(rising, np.nan_to_num(np.fmin.reduce(rising)))
    return stamps


def hour_starts(messages: Sequence[Message]) -> Array:
    """[message] the index of its channel's first message that is at most an hour older."""
    starts, times = np.zeros(len(messages), np.intp), clock(messages)
    for run in _channel_slices(messages):
        own = times[run]
        starts[run] = run.start + np.searchsorted(own, own - HOUR)
    return starts


def all_since(starts: Array) -> tuple[Array, Array]:
    """Every (first, second) with `starts[second] <= first < second`, in order of the second."""
    counts = np.arange(len(starts)) - starts
    second = np.repeat(np.arange(len(starts)), counts)
    return np.arange(len(second)) - (counts.cumsum() - counts - starts)[second], second
