"""Chat to a pair set, as section 3 of Chang et al. builds one."""

import os
from functools import partial
from typing import Any, get_args

import numpy as np

from unbraid.errors import UnbraidError
from unbraid.evaluation import LabelledLog, load_labelled
from unbraid.linking.stretch import Array
from unbraid.pairs import timeline
from unbraid.pairs.labels import LARGEST_POST, Labelled, heuristic_labels, true_labels
from unbraid.pairs.sets import PARTS, Pairs, PairSet, Split, Task
from unbraid.readers import Source

NEGATIVES = 4  # To each direct reply.
CUTS = (0.72, 0.80)  # Where the training part and the validation part end.
MOST_PAIRS = 30_000_000


def build(
    source: Source,
    task: Task = "direct-reply",
    *,
    split: Split = "time",
    heuristic: bool = False,
    largest_post: int = LARGEST_POST,
    seed: int = 0,
    **reading: Any,
) -> PairSet:
    """Labelled pairs of messages at most an hour apart, in three parts.

    `source` is an annotated log or a chat with replies or threads; it and any further keywords are
    as for `unbraid.read`. With `heuristic` it needs no labels: each message answers the one before.
    """
    _check_choices(task, split, heuristic, seed)
    paths, read = _paths(source), partial(timeline.interleaved, **reading)
    if heuristic:
        chat = list(heuristic_labels(read(source), largest_post))
    elif paths:
        chat = list(true_labels(load_labelled(paths, read), largest_post))
    else:
        logs = map(LabelledLog.from_native, timeline.channels(read(source)))
        chat = list(true_labels(logs, largest_post))
    try:
        return _paired(chat, task, split, np.random.default_rng(seed))
    except UnbraidError as error:
        raise UnbraidError(f"{', '.join(map(str, paths[:3])) or 'the chat'}: {error}") from None


def _paths(source: Source) -> list[Any]:
    """The files and folders that `source` names, or none if it is a chat in memory."""
    items = source if isinstance(source, list | tuple) else [source]
    return [each for each in items if isinstance(each, str | os.PathLike)]


def _check_choices(task: str, split: str, heuristic: bool, seed: int) -> None:
    for name, value, choices in (("task", task, get_args(Task)), ("split", split, get_args(Split))):
        if value not in choices:
            raise UnbraidError(f"no {name} is named {value!r}; choose {' or '.join(choices)}")
    if heuristic and task != "direct-reply":
        raise UnbraidError("the heuristic labels replies, not threads; use the direct-reply task")
    if seed < 0:
        raise UnbraidError(f"the seed {seed} is negative; give 0 or more")


def _paired(chat: list[Labelled], task: Task, split: Split, random: np.random.Generator) -> PairSet:
    _check_usable(chat, task)
    messages = [each.message for each in chat]
    starts = timeline.hour_starts(messages)
    training_ends = None
    if split == "time":
        times = timeline.clock(messages)
        cuts = np.quantile(times[[each.judged for each in chat]], CUTS)
        periods, training_ends = np.searchsorted(cuts, times, "right"), float(cuts[0])
        # No pair reaches back over a cut, so no message is in two parts.
        opens_period = np.diff(periods, prepend=0) != 0
        starts = np.maximum(starts, np.maximum.accumulate(opens_period * np.arange(len(chat))))

    is_reply = task == "direct-reply"
    pairs = _reply_pairs(chat, starts, random) if is_reply else _thread_pairs(chat, starts)
    if not len(pairs):
        cause = "reply follows its parent" if is_reply else "threaded message follows another"
        raise UnbraidError(f"no usable pairs, as no {cause} within an hour; give a busier chat")
    if split == "time":
        parts = periods[pairs.second]
    else:
        parts = np.searchsorted(CUTS, random.permutation(len(pairs)) / len(pairs), "right")
    train, validation, test = (_with_both_classes(pairs, parts, at) for at in range(len(PARTS)))
    return PairSet(task, chat, train.balanced(random), validation, test, training_ends)


def _check_usable(chat: list[Labelled], task: Task) -> None:
    if not any(each.judged for each in chat):
        cause = (
            "nothing is left once system lines, top-level comments and oversized posts are "
            "dropped; give more chat, or raise --largest-post"
        )
    elif all(np.isnan(each.message.seconds) for each in chat):
        cause = "no message has a time, and pairs lie within an hour; give a chat with times"
    elif task == "direct-reply" and not any(any(each.parents) for each in chat):
        cause = "no message is marked as a reply to another; use --task same-thread or --heuristic"
    else:
        return
    raise UnbraidError(f"no usable pairs, as {cause}")


def _reply_pairs(chat: list[Labelled], starts: Array, random: np.random.Generator) -> Pairs:
    """Each reply with its parent, and with four others of the hour before, or all there are."""
    found: list[tuple[int, int, bool]] = []
    for second, (each, start) in enumerate(zip(chat, starts.tolist(), strict=True)):
        near = second - start
        if parents := [back for back in each.parents if 0 < back <= near]:
            drawn = 1 + random.choice(near, min(near, (NEGATIVES + 1) * len(parents)), False)
            others = [back for back in drawn.tolist() if back not in parents]
            chosen = sorted(parents + others[: NEGATIVES * len(parents)], reverse=True)
            found += [(second - back, second, back in parents) for back in chosen]
    table = np.array(found, np.intp).reshape(-1, 3)
    return Pairs(table[:, 0], table[:, 1], table[:, 2] > 0)


def _thread_pairs(chat: list[Labelled], starts: Array) -> Pairs:
    """Every two messages within an hour whose threads are known."""
    known = np.flatnonzero([each.conversation is not None for each in chat])
    starts = np.searchsorted(known, starts[known])
    if (count := (np.arange(len(known)) - starts).sum()) > MOST_PAIRS:
        raise UnbraidError(
            f"has {count:,} pairs within an hour, over the limit of {MOST_PAIRS:,}; give less of it"
        )
    threads = np.array([chat[at].conversation for at in known.tolist()])
    first, second = timeline.all_since(starts)
    return Pairs(known[first], known[second], threads[first] == threads[second])


def _with_both_classes(pairs: Pairs, parts: Array, number: int) -> Pairs:
    part = pairs[parts == number]
    if not 0 < (positive := part.label.sum()) < len(part):
        raise UnbraidError(
            f"the {PARTS[number]} part needs both classes, but has {positive} positive and "
            f"{len(part) - positive} negative pairs; give more chat whose threads overlap"
        )
    return part
