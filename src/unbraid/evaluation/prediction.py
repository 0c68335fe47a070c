"""A system's answer for one log, in the form in which it is scored."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbraid.chat import Message, Row
from unbraid.evaluation.labels import LabelledLog
from unbraid.metrics.conversations import components
from unbraid.metrics.counts import Indexes, Values
from unbraid.metrics.links import Links

Linker = Callable[[list[Message]], Iterable[Row]]
"""One channel's messages to their rows. It must hide native links from its model."""


@dataclass(frozen=True)
class Prediction:
    parents: Links | None
    """The links of the log's judged messages; None from a system that gives only conversations."""
    conversations: Indexes
    """[message]: a label for each message of the log."""
    confidence: Values | None = None
    """[message]: that of each link, from a system that has any."""

    @classmethod
    def from_links(cls, log: LabelledLog, links: Links) -> "Prediction":
        """As in the corpus's own scoring, the links of context lines are dropped."""
        judged = {child: links[child] for child in log.judged if child in links}
        return cls(judged, components(judged, len(log.messages)))

    @classmethod
    def from_parents(cls, log: LabelledLog, parents: Sequence[int] | Indexes) -> "Prediction":
        links = {child: (int(parent),) for child, parent in enumerate(parents)}
        if len(links) != len(log.messages) or not all(0 <= p <= c for c, (p,) in links.items()):
            raise ValueError(
                f"{log.name}: give each of its {len(log.messages)} messages an earlier one's "
                "index, or its own for a start"
            )
        return cls.from_links(log, links)

    @classmethod
    def from_rows(cls, log: LabelledLog, rows: Sequence[Row]) -> "Prediction":
        confidence = np.array([row.confidence for row in rows])
        return replace(cls.from_parents(log, parent_indexes(rows)), confidence=confidence)

    @classmethod
    def from_clusters(cls, log: LabelledLog, clusters: Mapping[int, int]) -> "Prediction":
        """A message in no cluster stands alone."""
        labels = -1 - np.arange(len(log.messages))
        labels[list(clusters)] = list(clusters.values())
        return cls(None, labels)

    def sureness(self, log: LabelledLog) -> tuple[list[int], Values, Values]:
        """The annotated lines that people wrote, the confidence of each, and whether it is right:
        its parent is in its true conversation, or it starts one and is said to.
        """
        assert self.parents is not None and self.confidence is not None
        lines = [index for index in log.parents if log.messages[index].kind != "system"]
        gold = components(log.parents, len(log.messages))
        guesses = ((line, max(self.parents[line])) for line in lines)
        right = [a in log.parents[a] if a == b else gold[a] == gold[b] for a, b in guesses]
        return lines, self.confidence[lines], np.array(right, float)


def predict(logs: Sequence[LabelledLog], linker: Linker) -> list[Prediction]:
    return [Prediction.from_rows(log, list(linker(log.messages))) for log in logs]


def parent_indexes(rows: Iterable[Row]) -> list[int]:
    """The index of each row's parent among one channel's rows; its own for a start."""
    seen: dict[str | None, int] = {}
    parents = []
    for index, row in enumerate(rows):
        parents.append(seen.get(row.parent_id, index))
        seen[row.id] = index
    return parents
