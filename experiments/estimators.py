"""Does any estimator make reinforcement pay? Each trial's change from its start, over three seeds.

python experiments/estimators.py [--start START] [--split dev] [TRIAL ...]
"""

import argparse

import numpy as np
from study import SEEDS, Run, logs
from tables import mean_and_spread, print_table

from unbraid.evaluation import paired_bootstrap

COMPARED = [
    "control",
    "micro",
    "leave-one-out-100",
    "short-episodes",
    "swap",
    "micro-anchor",
    "swap-exact",
    "swap-exact-anchor",
    "swap-exact-firm",
    "exact-anchor",
]


def row(starts: list[Run], trial: str, split: str) -> list[str]:
    runs = [start.then(trial) for start in starts]
    before, after = ([run.predictions(split) for run in each] for each in (starts, runs))
    change = paired_bootstrap(logs(split), before, after)
    shares = [line.get("reward_time_share", 0) for run in runs for line in run.log()]
    return [
        f"`{trial}`",
        mean_and_spread([run.scores(split)["exact_f1"] for run in runs]),
        *("{:+.1f} ({:+.1f} to {:+.1f})".format(*change[name]) for name in ("exact_f1", "link_f1")),
        *(f"{change[name].value:+.1f}" for name in ("vi", "tl_fbc_micro")),
        f"{np.mean(shares):.0%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", default=COMPARED, help="tables of trials.toml")
    parser.add_argument("--start", default="network", help="a start's name, or a model's")
    parser.add_argument("--split", default="dev", choices=["dev", "new-domains", "test"])
    arguments = parser.parse_args()
    starts = [Run(arguments.start, seed) for seed in SEEDS]
    for name in ("exact_f1", "link_f1"):
        values = [start.scores(arguments.split)[name] for start in starts]
        print(f"{arguments.start}, {arguments.split} {name}: {mean_and_spread(values)}")
    print_table(
        ["trial", "exact F1", "Δ exact F1", "Δ link F1", "Δ VI", "Δ TL-FBC", "time in rewards"],
        (row(starts, trial, arguments.split) for trial in arguments.trials),
    )


if __name__ == "__main__":
    main()
