"""Reply trees as arrays. Pointer doubling keeps each pass at log(depth) array operations."""

import math

import numpy as np

from unbraid.metrics.counts import Indexes, Values


def row_offsets(shape: tuple[int, ...]) -> Indexes:
    """[..., 1]: where each row of an array of this shape begins once it is flattened."""
    return np.arange(0, math.prod(shape), shape[-1]).reshape(*shape[:-1], 1)


def roots(parents: Indexes) -> Indexes:
    """[..., message]: the index of the message that starts each message's conversation."""
    offsets = row_offsets(parents.shape)
    above = parents + offsets
    while not np.array_equal(higher := above.take(above), above):
        above = higher
    return above - offsets


class Forest:
    """Trees in rows [..., node], where a parent comes before its children.

    Node 0 of each row is the ground: the parent of every root, and of itself. Its own sums mean
    nothing.
    """

    def __init__(self, parents: Indexes) -> None:
        self.parents = parents
        self.offsets = row_offsets(parents.shape)
        # hops[k] holds, as a flat index, each node's ancestor 2**k steps up.
        self.hops = [parents + self.offsets]
        while ((hop := self.hops[-1].take(self.hops[-1])) != self.offsets).any():
            self.hops.append(hop)

    @classmethod
    def of_messages(cls, parents: Indexes) -> "Forest":
        """From parent indexes [..., message], own index for a start: message i is node i + 1."""
        nodes = np.zeros((*parents.shape[:-1], parents.shape[-1] + 1), np.intp)
        nodes[..., 1:] = (parents + 1) * (parents != np.arange(parents.shape[-1]))
        return cls(nodes)

    def leaves(self) -> Values:
        """How many leaves lie at or below each node."""
        is_leaf = np.ones(self.parents.shape)
        is_leaf.ravel()[self.hops[0]] = 0
        return self.sum_below(is_leaf)

    def ancestors(self) -> Indexes:
        """How many nodes lie above each, the ground aside."""
        count = (self.parents > 0).astype(np.intp)
        for hop in self.hops:
            count += count.take(hop)
        return count

    def sum_below(self, weights: Values) -> Values:
        """Each node's weight plus those of all its descendants."""
        total = weights.astype(float).ravel()
        for hop in self.hops:
            total += np.bincount(hop.ravel(), total, minlength=total.size)
        return total.reshape(self.parents.shape)

    def climb(self, nodes: Indexes, limits: Indexes) -> Indexes:
        """The latest ancestor of each node that is not past its limit, or the node if it is not.

        All three are flat indexes.
        """
        for hop in reversed(self.hops):
            higher = hop.take(nodes)
            nodes = np.where(higher > limits, higher, nodes)
        return np.where(nodes > limits, self.hops[0].take(nodes), nodes)

    def agreement(self, other: "Forest") -> "Forest":
        """The forest whose ancestors are those that this one and `other` (one row) both give.

        It exists because two shared ancestors of a node lie on one path in both forests, so the
        earlier is a shared ancestor of the later.
        """
        shared = self.parents.copy()
        pending = np.flatnonzero(self.parents != other.parents)
        column = pending % other.parents.size
        offset = pending - column
        mine, theirs = shared.take(pending), other.parents.take(column)
        while pending.size:  # Take turns to climb past each other until both stand on one node.
            theirs = other.climb(theirs, mine)
            mine = self.climb(mine + offset, theirs + offset) - offset
            shared.ravel()[pending] = mine
            apart = np.flatnonzero(mine != theirs)
            pending, offset, mine, theirs = (a[apart] for a in (pending, offset, mine, theirs))
        return Forest(shared)
