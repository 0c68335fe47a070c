"""Tables 3 and 4 and Figures 4 and 5: the paper's four rewards on our network, on the test set."""

import numpy as np
from matplotlib.figure import Figure
from study import PLOTS, SEEDS, Run, logs
from tables import mean_and_spread, print_table

from unbraid.evaluation import LabelledLog
from unbraid.metrics.counts import f1, ratio
from unbraid.metrics.forest import Forest

COLUMNS = {"vi": "VI", "ari": "ARI", "exact_f1": "exact F1", "link_f1": "link F1"}
DEEPEST, DEEPEST_SCORED = 50, 15  # The last depth of each figure also holds all that are deeper.


def depths(log: LabelledLog, parents: list[int], deepest: int) -> np.ndarray:
    """Of the judged messages. A start has depth 0, and so has a context line that is answered."""
    latest = np.arange(len(log.messages))
    latest[log.judged] = parents
    return Forest.of_messages(latest).ancestors()[1:][log.judged].clip(max=deepest)


def gold_depths(log: LabelledLog, deepest: int) -> np.ndarray:
    return depths(log, [max(parents) for parents in log.parents.values()], deepest)


def link_f1_by_depth(run: Run) -> np.ndarray:
    """Precision is that of the links at a predicted depth, and recall that at a gold depth."""
    counts = np.zeros((4, DEEPEST_SCORED + 1))
    for log, predicted in zip(logs("test"), run.predictions("test", "argmax"), strict=True):
        right = [predicted[child] in parents for child, parents in log.parents.items()]
        guess = depths(log, [predicted[child] for child in log.judged], DEEPEST_SCORED)
        truth = gold_depths(log, DEEPEST_SCORED)
        links = [len(parents) for parents in log.parents.values()]
        tallies = (guess, right), (guess, None), (truth, right), (truth, links)
        counts += [np.bincount(*tally, minlength=counts.shape[1]) for tally in tallies]
    return 100 * f1(ratio(*counts[:2]), ratio(*counts[2:]))


def plot() -> None:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    found = np.concatenate([gold_depths(log, DEEPEST) for log in logs("train", "dev", "test")])
    left.bar(np.arange(DEEPEST + 1), np.bincount(found, minlength=DEEPEST + 1))
    left.set(title="Figure 4: labelled messages by depth", xlabel=f"depth ({DEEPEST}: or more)")
    for trial in (None, "micro", "macro"):
        each = [link_f1_by_depth(Run("network", seed, trial)) for seed in SEEDS]
        right.plot(np.mean(each, axis=0), marker=".", label=trial or "supervised start")
        right.fill_between(range(len(each[0])), np.min(each, 0), np.max(each, 0), alpha=0.15)
    right.set(title="Figure 5: test link F1 by depth", xlabel=f"depth ({DEEPEST_SCORED}: or more)")
    right.legend()
    PLOTS.mkdir(exist_ok=True)
    figure.savefig(PLOTS / "depth.png")


def row(trial: str | None) -> list[str]:
    scores = [Run("network", seed, trial).scores("test", "argmax") for seed in SEEDS]
    return [trial or "none", *(mean_and_spread([s[name] for s in scores]) for name in COLUMNS)]


if __name__ == "__main__":
    print_table(["reward", *COLUMNS.values()], map(row, [None, "ari", "vi", "macro", "micro"]))
    plot()
