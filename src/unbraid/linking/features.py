"""Who spoke, to whom and when: the features of messages and of (message, candidate) pairs.

Training, batch and live use all call `describe`. Candidate 0 is the message itself, which stands
for "starts a conversation"; candidate d is the message d places back.
"""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from unbraid.linking.bands import count_between, count_nearer, earlier, seen_from_candidate
from unbraid.linking.overlap import word_overlap
from unbraid.linking.stretch import MENTION_TOKEN, NOBODY, Array, Stretch

UNIT = 32  # Pair features are bytes, in which this stands for one.
PAIR_FEATURES, MESSAGE_FEATURES, WITNESSES = 40, 42, 7
UNDATED_PACE = 4  # Messages a minute, assumed where a stamp is missing.
PACE_SPAN = 20  # Messages over which the channel's pace is taken.

_LOG = np.round(UNIT / 2 * np.log1p(np.arange(1024))).astype(np.uint8)
Values = TypeVar("Values")


class Features(NamedTuple, Generic[Values]):
    """NumPy arrays, or the tensors that a policy makes of them."""

    tokens: Values  # [message, token] int32
    messages: Values  # [message, MESSAGE_FEATURES] float32
    pairs: Values  # [PAIR_FEATURES, message, candidate] uint8
    witnesses: Values  # [message, WITNESSES] distance back to telling messages, or 0 for none
    behind: Values  # [message, candidate] true if in the same channel and platform thread
    ahead: Values  # [message, 1 + look-ahead] likewise for later messages that may be looked at
    allowed: Values  # [message, candidate] true if it can be the parent


def history_needed(window: int) -> int:
    """The earlier rows that a message's features read: its candidates, and theirs."""
    return 2 * window


def reachable(stretch: Stretch, window: int) -> Array:
    """[message, candidate] true where the two are in one channel and one platform thread."""
    position = np.minimum(stretch.position, np.arange(len(stretch)))
    near = np.arange(window + 1, dtype=np.int32) <= position.astype(np.int32)[:, None]
    band: Array = near & (earlier(stretch.thread, window) == stretch.thread[:, None])
    return band


def allowed_parents(stretch: Stretch, behind: Array) -> Array:
    """`behind`, less what the platform's own replies and threads rule out."""
    allowed = behind.copy()
    allowed[:, 0] = ~(stretch.closed & behind[:, 1:].any(axis=1))
    known = np.flatnonzero(stretch.known)
    known = known[behind[known, stretch.known[known]]]
    allowed[known] = False
    allowed[known, stretch.known[known]] = True
    return allowed


def describe(stretch: Stretch, window: int, look_ahead: int, first: int = 0) -> Features[Array]:
    """The features of the rows from `first` on. The rows before it are history."""
    rows = np.arange(len(stretch))
    new = slice(first, None)
    author, addressee = stretch.author, stretch.mentions[:, 0]

    def matches(mine: Array, theirs: Array, among: slice = new) -> Array:
        """[message, candidate] where the message's person is the candidate's."""
        mine = np.where(mine > 0, mine, NOBODY - 1)  # Nobody matches nobody.
        band: Array = (earlier(theirs, window)[among] == mine[among, None]) & others[among]
        return band

    behind = reachable(stretch, window)
    others = behind.copy()
    others[:, 0] = False
    everything = slice(None)
    same_author = matches(author, author, everything)
    addresses_first = matches(addressee, author, everything)
    addresses = addresses_first.copy()
    addressed_by = matches(author, addressee, everything)
    for mentioned in stretch.mentions.T[1:]:
        addresses |= matches(mentioned, author, everything)
        addressed_by |= matches(author, mentioned, everything)

    def later(band: Array) -> Array:
        """[message, 1 + look-ahead] `band` as the later messages hold it towards this one."""
        near = seen_from_candidate(band[:, : look_ahead + 1])
        visible: Array = near & (np.arange(look_ahead + 1) <= stretch.ahead[:, None])
        return visible

    # Distances back to the nearest message of each kind (negative: ahead), or 0 if there is none.
    ahead, later_own = later(behind), later(same_author)
    has_addressee = earlier(addressee > 0, window)
    own, to_author = same_author.argmax(axis=1), addressed_by.argmax(axis=1)
    own_address = (same_author & has_addressee).argmax(axis=1)
    addressee_spoke = addresses_first.argmax(axis=1)
    next_own, next_to_author = -later_own.argmax(axis=1), -later(addresses).argmax(axis=1)
    next_own_address = -later(same_author & (addressee > 0)[:, None]).argmax(axis=1)
    previous, following = others.argmax(axis=1), -later(others).argmax(axis=1)

    def person_at(people: Array, distance: Array) -> Array:
        return np.where(distance != 0, people[rows - distance], 0)

    last_addressee, last_addresser = person_at(addressee, own_address), person_at(author, to_author)
    next_addressee = person_at(addressee, next_own_address)
    next_addresser = person_at(author, next_to_author)

    distance = count_nearer(others[new]) + others[new]
    minutes = _minutes(stretch.minute[new, None], earlier(stretch.minute, window)[new], distance)
    spoke_since = count_between(same_author)[new]
    own_since = count_nearer(same_author[new])
    addressed_since = count_nearer(addressed_by[new])
    latest = spoke_since == 0
    flags = (
        distance == 0,
        distance == 1,
        distance == 2,
        minutes == 0,
        minutes <= 1,
        same_author[new],
        addresses[new],
        addresses_first[new],
        addressed_by[new],
        matches(addressee, addressee),
        matches(last_addressee, author),
        matches(last_addresser, author),
        matches(next_addressee, author),
        matches(next_addresser, author),
        matches(author, last_addressee),
        matches(author, last_addresser),
        matches(addressee, last_addressee) | matches(addressee, last_addresser),
        matches(last_addressee, addressee) | matches(last_addresser, addressee),
        matches(last_addressee, last_addressee),
        has_addressee[new],
        earlier(stretch.cues[:, 1] > 0, window)[new],
        earlier(stretch.cues[:, 3] > 0, window)[new],
        earlier(own == 0, window)[new],
        latest,
        latest & addresses[new],
        own_since == 0,
        addressed_by[new] & (addressed_since == 0),
        addressed_by[new]
        & addresses[new]
        & (count_nearer(addressed_by[new] & addresses[new]) == 0),
    )
    counts = (
        distance,
        minutes,
        spoke_since,
        own_since,
        addressed_since,
        count_between(addresses)[new],
        _tally((same_author & has_addressee)[new], addressee, author, window),
        _tally(addressed_by[new], author, author, window),
        earlier(stretch.cues[:, 0], window)[new],
    )
    pairs = np.empty((PAIR_FEATURES, *distance.shape), np.uint8)
    np.stack(flags, out=pairs[: len(flags)].view(bool))
    pairs[: len(flags)] *= UNIT
    for plane, count in zip(pairs[len(flags) : -3], counts, strict=True):
        _LOG.take(count, mode="clip", out=plane)
    pairs[-3:] = word_overlap(stretch.terms, stretch.position, window, first)

    witnesses = np.stack(
        [own, to_author, addressee_spoke, previous, next_own, next_to_author, following], axis=1
    )[new]
    pace = np.minimum(np.minimum(stretch.position, rows), PACE_SPAN)
    spans = np.column_stack([witnesses, pace[new]])  # [message, WITNESSES + 1]
    here, there = stretch.minute[new, None], stretch.minute[rows[new, None] - spans]
    gaps = _minutes(np.maximum(here, there), np.minimum(here, there), np.abs(spans))
    amounts = [
        np.abs(spans),
        gaps,
        stretch.cues[new, 0],
        same_author[new].sum(axis=1),
        addressed_by[new].sum(axis=1),
        (latest & others[new]).sum(axis=1),  # Different speakers.
        distance.max(axis=1),
        later_own[new].sum(axis=1),
        ahead[new].sum(axis=1) - 1,
    ]
    facts = [
        witnesses != 0,
        stretch.cues[new, 1:],
        stretch.cues[new, 0] <= 1,
        stretch.tokens[new, 0] == MENTION_TOKEN,
        stretch.mentions[new, :2] > 0,
        ((to_author > 0) & ((own == 0) | (to_author < own)))[new],  # Addressed since they spoke.
        (last_addressee == last_addresser)[new] & (to_author[new] > 0),
        stretch.ahead[new] > 0,
    ]
    messages = np.column_stack([np.log1p(np.column_stack(amounts)) / 2, *facts])
    return Features(
        tokens=stretch.tokens[new],
        messages=messages.astype(np.float32),
        pairs=pairs,
        witnesses=witnesses.astype(np.int32),
        behind=behind[new],
        ahead=ahead[new],
        allowed=allowed_parents(stretch[new], behind[new]),
    )


def _minutes(later: Array, former: Array, distance: Array) -> Array:
    """Whole minutes between two stamps, `distance` messages apart. Never negative."""
    gap = (later - former).astype(np.float32)
    np.copyto(gap, distance // UNDATED_PACE, where=np.isnan(gap))
    return gap.clip(0, len(_LOG) - 1).astype(np.int16)


def _tally(band: Array, people: Array, author: Array, window: int) -> Array:
    """At [i, d], how many of the candidates that `band` marks have d's author as their person.

    `band` [message, candidate] covers the last rows of the columns `people` and `author`.
    """
    first = len(author) - len(band)
    everyone, index = np.unique(np.concatenate([author, people]), return_inverse=True)
    row, distance = np.divmod(np.flatnonzero(band), window + 1)
    tallies = np.zeros((len(band), len(everyone)), np.uint8)
    np.add.at(tallies, (row, index[len(author) + first + row - distance]), np.uint8(1))
    row_starts = np.arange(len(band))[:, None] * len(everyone)
    return tallies.take(row_starts + earlier(index[: len(author)], window)[first:])
