"""Quiet channels, woven from the labelled conversations of a busy one.

The only large set of reply annotations is of a channel that is never silent, where most people ask
once and leave. From it alone a policy cannot learn what a night's silence means, or that the same
few people hold one conversation after another.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from unbraid.chat import Message
from unbraid.evaluation import LabelledLog
from unbraid.linking.stretch import Array
from unbraid.training.policy import Fraction, Positive

CHANNEL = 500  # Messages in each new channel, roughly.
PEOPLE = (4, 80)  # The range of its size.
PACE = (0.5, 6.0)  # The range of its factor on the gaps within a conversation.
QUIET = (2, 600)  # The range of its mean minutes between conversations, before that factor.
# Alphabets to encipher into, as their first and last code points, and whether they use spaces:
# Cyrillic, Greek, Hebrew, Arabic, Hangul, Devanagari, kana, Han and Thai.
SCRIPTS = (
    *((0x430, 0x44F, True), (0x3B1, 0x3C9, True), (0x5D0, 0x5EA, True), (0x627, 0x64A, True)),
    *((0xAC00, 0xD7A3, True), (0x915, 0x939, True)),
    *((0x3042, 0x30F3, False), (0x4E00, 0x4FFF, False), (0xE01, 0xE2E, False)),
)


class Reweaving(msgspec.Struct, forbid_unknown_fields=True):
    messages: Positive
    """About so many, in all the new channels."""
    late_share: Fraction = 0.04
    """How often the next speaker answers late."""
    late_minutes: Positive = 45
    """The median of that delay."""
    foreign_share: Fraction = 0.0
    """The share of channels that are enciphered into another script, so that no word is known."""


class _Conversation(NamedTuple):
    log: LabelledLog
    indexes: list[int]


def rewoven(logs: Sequence[LabelledLog], settings: Reweaving) -> list[LabelledLog]:
    """New channels, with their labels. The same logs give the same channels."""
    conversations = [each for log in logs if log.has_links for each in _whole_conversations(log)]
    random = np.random.default_rng(0)
    count = max(settings.messages // CHANNEL, 1) if conversations else 0
    return [
        _channel(f"rewoven {number}", conversations, settings, random) for number in range(count)
    ]


def _whole_conversations(log: LabelledLog) -> Iterator[_Conversation]:
    members = defaultdict(list)
    for index, label in log.conversations().items():
        if log.messages[index].kind != "system":
            members[label].append(index)
    for indexes in members.values():
        if {parent for index in indexes for parent in log.parents[index]} <= set(indexes):
            yield _Conversation(log, indexes)


def _channel(
    name: str,
    conversations: Sequence[_Conversation],
    settings: Reweaving,
    random: np.random.Generator,
) -> LabelledLog:
    people, pace, quiet = (np.exp(random.uniform(*np.log(span))) for span in (PEOPLE, PACE, QUIET))
    woven: list[tuple[Message, list[str]]] = []  # Each with its parents' ids.
    opening = 0.0
    while len(woven) < CHANNEL:
        log, indexes = conversations[int(random.integers(len(conversations)))]
        originals = [log.messages[index] for index in indexes]
        cast = _cast(originals, round(people), random)
        clocks = opening + _seconds_in(originals, pace, settings, random)
        ids = {index: str(len(woven) + at) for at, index in enumerate(indexes)}
        for index, original, clock in zip(indexes, originals, clocks.tolist(), strict=True):
            person = cast[original.person]
            message = replace(original, channel=name, id=ids[index], author_id=person)
            parents = [ids[parent] for parent in log.parents[index]]
            woven.append((replace(message, time=None, clock=clock), parents))
        # One conversation often sets off the next; otherwise they come at random.
        set_off = random.random() < 0.3
        opening = random.choice(clocks) if set_off else opening
        opening += 60 * pace * random.exponential(2 if set_off else quiet)
    woven.sort(key=lambda each: each[0].clock or 0)
    index_of = {message.id: index for index, (message, _) in enumerate(woven)}
    links = {at: tuple(sorted(map(index_of.__getitem__, ids))) for at, (_, ids) in enumerate(woven)}
    messages = [message for message, _ in woven]
    if settings.foreign_share and random.random() < settings.foreign_share:
        messages = _enciphered(messages, random)
    return LabelledLog(name, messages, links)


def _enciphered(messages: list[Message], random: np.random.Generator) -> list[Message]:
    """The same chat, names and shared words intact, in letters of one other script."""
    first, last, spaced = SCRIPTS[random.integers(len(SCRIPTS))]
    letters = random.integers(first, last + 1, len(ascii_lowercase)).tolist()
    cipher = dict(zip(map(ord, ascii_lowercase), letters, strict=True))

    def enciphered(message: Message) -> Message:
        opening, space, rest = message.text.lower().translate(cipher).partition(" ")
        text = opening + space + (rest if spaced else rest.replace(" ", ""))
        return replace(message, author=(message.author or "").lower().translate(cipher), text=text)

    return list(map(enciphered, messages))


def _cast(
    messages: list[Message], people: int, random: np.random.Generator
) -> dict[str | None, str]:
    """A different member of the channel for each speaker. Some talk far more than others."""
    speakers = list(dict.fromkeys(message.person for message in messages))
    weights = 1 / np.arange(1, max(people, len(speakers)) + 1)
    members = random.choice(len(weights), len(speakers), replace=False, p=weights / weights.sum())
    return dict(zip(speakers, map(str, random.permutation(members)), strict=True))


def _seconds_in(
    messages: list[Message], pace: float, settings: Reweaving, random: np.random.Generator
) -> Array:
    """[message] how long after the first each comes."""
    stamps = np.array([message.seconds for message in messages], float)
    gaps = np.nan_to_num(np.diff(stamps)).clip(min=0) + random.uniform(1, 30, len(messages) - 1)
    gaps *= pace * random.lognormal(0, 0.7, len(gaps))
    people = np.array([message.person for message in messages], object)
    late = (people[1:] != people[:-1]) & (random.random(len(gaps)) < settings.late_share)
    gaps += late * 60 * settings.late_minutes * random.lognormal(0, 1.3, len(gaps))
    return np.concatenate([[0], gaps.cumsum()])
