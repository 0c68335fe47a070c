"""Changes to a crop that leave its answers as they are, so that a policy leans on no one cue."""

from dataclasses import replace

import numpy as np

from unbraid.linking.lexicon import RARITY_BITS
from unbraid.linking.stretch import MENTION_TOKEN, PADDING_TOKEN, Stretch

SLOWEST, FASTEST = 6.0, 0.5  # Factors on the gaps between messages.
JARGON_WORDS, JARGON_PLACES = 300, 6  # In all, and at most in one message.


def without_look_ahead(stretch: Stretch) -> Stretch:
    return replace(stretch, ahead=np.zeros_like(stretch.ahead))


def without_mentions(stretch: Stretch, share: float, random: np.random.Generator) -> Stretch:
    """`share` of the messages as if they had named nobody."""
    chosen = random.random((len(stretch), 1)) < share
    deleted = chosen & (stretch.tokens == MENTION_TOKEN)
    tokens = np.where(deleted, PADDING_TOKEN, stretch.tokens)
    tokens = np.take_along_axis(tokens, deleted.argsort(axis=1, kind="stable"), axis=1)
    return replace(stretch, tokens=tokens, mentions=stretch.mentions * ~chosen)


def at_another_pace(stretch: Stretch, random: np.random.Generator) -> Stretch:
    factor = np.exp(random.uniform(np.log(FASTEST), np.log(SLOWEST)))
    return replace(stretch, minute=np.floor(stretch.minute * factor))


def with_jargon(stretch: Stretch, random: np.random.Generator) -> Stretch:
    """Words that look rare, but that this channel uses in any conversation."""
    shape = (len(stretch), JARGON_PLACES)
    word = (JARGON_WORDS ** random.random(shape)).astype(np.uint32)  # Zipf's law.
    room = np.count_nonzero(stretch.terms, axis=1, keepdims=True)
    used = random.random(shape) < random.uniform(0.1, 0.5) * room / JARGON_PLACES
    terms = stretch.terms.copy()
    terms[:, -JARGON_PLACES:][used] = (word << RARITY_BITS | 7 + word % 6)[used]
    return replace(stretch, terms=terms)
