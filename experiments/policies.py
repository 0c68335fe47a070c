"""Table 2: each policy on the test set, before and after reinforcement, by both decoders."""

from collections.abc import Iterator

import numpy as np
from study import SEEDS, Run
from tables import print_table

COLUMNS = {
    "vi": "VI",
    "ari": "ARI",
    "exact_precision": "exact P",
    "exact_recall": "exact R",
    "exact_f1": "exact F1",
    "link_precision": "link P",
    "link_recall": "link R",
    "link_f1": "link F1",
    "self_link_f1": "self-link F1",
    "link_accuracy": "link accuracy",
}
# Each start's seeds, and the trials that follow it.
POLICIES = {
    "feed-forward": ([0], ["micro-feed-forward"]),
    "structural-bert": ([0], ["micro-structural-bert"]),
    "network": (SEEDS, ["micro", "exact-anchor"]),
}


def rows(decoding: str) -> Iterator[list[str]]:
    for start, (seeds, trials) in POLICIES.items():
        for trial in [None, *trials]:
            scores = [Run(start, seed, trial).scores("test", decoding) for seed in seeds]
            means = (np.mean([each[name] for each in scores]) for name in COLUMNS)
            yield [f"+ `{trial}`" if trial else start, *(f"{mean:.1f}" for mean in means)]


if __name__ == "__main__":
    for decoding in ("argmax", "conversation"):
        print_table([f"by {decoding}", *COLUMNS.values()], rows(decoding))
