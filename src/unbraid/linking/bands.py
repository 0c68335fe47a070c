"""Views of a stretch as [message, distance] arrays, so that pair features need no loops."""

import numpy as np

from unbraid.linking.stretch import Array

_EACH_BYTE = 0x0101_0101_0101_0101


def earlier(column: Array, window: int) -> Array:
    """[message, window + 1]: at [i, d], `column[i - d]`, or zero before the stretch."""
    # Reversed first, so that each row is contiguous and compares in vector instructions.
    backwards = np.zeros(len(column) + window, column.dtype)
    backwards[: len(column)] = column[::-1]
    step = backwards.itemsize
    return _view(backwards, (len(column), window + 1), len(column) - 1, (-step, step))


def seen_from_candidate(band: Array) -> Array:
    """At [j, d], `band[j + d, d]`: the pairs in which j is the earlier message."""
    return _sheared(band, +1)


def count_between(band: Array) -> Array:
    """At [i, d], for how many messages between i and j = i - d `band` holds towards j."""
    return _sheared(count_nearer(seen_from_candidate(band)), -1)


def count_nearer(band: Array) -> Array:
    """At [i, d], for how many of i's candidates nearer than d `band` holds."""
    rows, width = band.shape
    counts = np.zeros((rows, width + -width % 8), np.uint8)
    counts[:, 2:width] = band[:, 1:-1]
    # A running sum, eight bytes at a time: times 0x0101..., each byte gains those before it.
    eights = counts.view("<u8")
    eights *= _EACH_BYTE
    eights[:, 1:] += (eights[:, :-1] >> 56).cumsum(axis=1) * _EACH_BYTE
    return counts[:, :width]


def _sheared(band: Array, slope: int) -> Array:
    rows, width = band.shape
    padded = np.zeros((rows + width, width), band.dtype)
    top = width if slope < 0 else 0
    padded[top : top + rows] = band
    row, step = padded.strides
    return _view(padded, band.shape, top * width, (row, step + slope * row))


def _view(base: Array, shape: tuple[int, ...], first: int, strides: tuple[int, int]) -> Array:
    return np.ndarray(shape, base.dtype, base, first * base.itemsize, strides)
