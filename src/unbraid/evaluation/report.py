"""A system's scores beside the baselines'."""

from collections.abc import Sequence
from dataclasses import dataclass

from unbraid.evaluation.baselines import BASELINES
from unbraid.evaluation.intervals import bootstrap
from unbraid.evaluation.labels import LabelledLog
from unbraid.evaluation.scoring import Predicted, score
from unbraid.outputs.escaping import printable


@dataclass
class Report:
    system: str
    labels: dict[str, int]
    """How much was scored."""
    scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    """Empty unless asked for."""
    baselines: dict[str, dict[str, float]]

    def table(self) -> str:
        """A row for each metric and a column for each system."""
        columns = [["", *self.scores], self._column(printable(self.system), self.scores)]
        if self.intervals:
            ranges = (f"{low:.2f} to {high:.2f}" for low, high in self.intervals.values())
            columns.append(["95% interval", *ranges])
        columns += [self._column(*baseline) for baseline in self.baselines.items()]
        first, *others = (max(map(len, column)) for column in columns)
        rows = (
            "  ".join([name.ljust(first), *map(str.rjust, cells, others)]).rstrip()
            for name, *cells in zip(*columns, strict=True)
        )
        sizes = ", ".join(f"{name}: {count:,}" for name, count in self.labels.items())
        return "\n".join([sizes, "", *rows])

    def _column(self, heading: str, scores: dict[str, float]) -> list[str]:
        return [heading, *(f"{scores[name]:.2f}" if name in scores else "" for name in self.scores)]


def compare(
    system: str, logs: Sequence[LabelledLog], predicted: Predicted, intervals: bool = False
) -> Report:
    """Score `predicted`, and each baseline on the same logs."""
    sizes = {
        "logs": len(logs),
        "messages": sum(len(log.judged) for log in logs),
        "links": sum(len(parents) for log in logs for parents in log.parents.values()),
        "conversations": sum(len(set(log.conversations().values())) for log in logs),
    }
    ranges = bootstrap(logs, predicted) if intervals else {}
    return Report(
        system,
        labels={name: count for name, count in sizes.items() if count},
        scores=score(logs, predicted),
        intervals={name: (low, high) for name, (_, low, high) in ranges.items()},
        baselines={
            name: score(logs, [rule(log.messages) for log in logs])
            for name, rule in BASELINES.items()
        },
    )
