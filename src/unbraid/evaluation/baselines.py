"""Rules that read no text, for a model to beat. Each gives a parent index for each message.

System lines start their own conversations and are never answered.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from unbraid.chat import Message

USUAL_GAPS = 0.8
"""The share of a channel's gaps that are usual: the best one-to-one on the Ubuntu train split."""


def previous_message(messages: Sequence[Message]) -> list[int]:
    parents = list(range(len(messages)))
    for previous, index in _in_turn(messages):
        parents[index] = previous
    return parents


def time_gap(messages: Sequence[Message], usual: float = USUAL_GAPS) -> list[int]:
    """The previous message, unless the silence since is long for this channel."""
    times = [message.seconds for message in messages]
    gaps = {index: times[index] - times[previous] for previous, index in _in_turn(messages)}
    known = sorted(gap for gap in gaps.values() if not math.isnan(gap))
    longest = known[int(usual * (len(known) - 1))] if known else math.inf
    return [
        index if gaps.get(index, 0) > longest else previous
        for index, previous in enumerate(previous_message(messages))
    ]


def last_other_speaker(messages: Sequence[Message]) -> list[int]:
    """The latest message by someone else."""
    parents = list(range(len(messages)))
    for previous, index in _in_turn(messages):
        if messages[index].person != messages[previous].person:
            parents[index] = previous
        elif parents[previous] != previous:
            parents[index] = parents[previous]
    return parents


BASELINES: dict[str, Callable[[Sequence[Message]], list[int]]] = {
    rule.__name__: rule for rule in (previous_message, time_gap, last_other_speaker)
}


def _in_turn(messages: Sequence[Message]) -> Iterator[tuple[int, int]]:
    return pairwise(index for index, message in enumerate(messages) if message.kind != "system")
