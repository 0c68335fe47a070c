"""How many rare words each message shares with each of its candidates."""

import numpy as np

from unbraid.linking.lexicon import RARITY_BITS
from unbraid.linking.stretch import Array

WORN = 3  # Further recent uses of a word that halve its weight.


def word_overlap(terms: Array, position: Array, window: int, first: int) -> Array:
    """[3, message, candidate] uint8 for the rows from `first`: cosine, rarest word and sum.

    A word weighs by its rarity, and less the more this channel has just used it: every community
    has its own everyday words. Time grows with the pairs that share a word, not with the band.
    """
    rows, columns = np.nonzero(terms)
    uses = np.sort(terms[rows, columns].astype(np.int64) << 32 | rows)  # By term, then row.
    uses = uses[np.diff(uses, prepend=-1) != 0]
    row, rarity = uses & 0xFFFFFFFF, uses >> 32 & (2**RARITY_BITS - 1)
    norm = np.sqrt(np.bincount(row, rarity**2, len(terms)))

    def earlier_uses(span: int) -> Array:
        """[use] within so many messages, and in the same channel."""
        first_in_span: Array = np.searchsorted(uses, uses - np.minimum(span, position[row]))
        return np.arange(len(uses)) - first_in_span

    worth = rarity * WORN / (WORN + np.maximum(earlier_uses(2 * window) - 1, 0))

    # Pair each use of a term with its earlier uses inside the window.
    partners = earlier_uses(window) * (row >= first)
    later = np.repeat(np.arange(len(uses)), partners)
    former = later - 1 - (np.arange(len(later)) - (np.cumsum(partners) - partners)[later])
    child, parent, weight = row[later], row[former], worth[later]
    cell = (child - first) * (window + 1) + child - parent

    overlap = np.zeros((3, (len(terms) - first) * (window + 1)), np.uint8)
    overlap[0, cell] = 96 * np.sqrt(
        np.bincount(cell, weight**2)[cell] / (norm[child] * norm[parent])
    )
    np.maximum.at(overlap[1], cell, (4 * weight).astype(np.uint8))
    overlap[2, cell] = 16 * np.log1p(np.bincount(cell, weight)[cell])
    return overlap.reshape(3, -1, window + 1)
