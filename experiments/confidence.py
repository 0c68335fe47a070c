"""How often the shipped models are right about the messages that they are surest of."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure
from study import PLOTS, logs
from tables import print_table

from unbraid import load_model
from unbraid.evaluation import predict, score
from unbraid.linking import link
from unbraid.linking.folder import shipped_names

THRESHOLDS = (0, 0.6, 0.8, 0.9, 0.95)


def main() -> None:
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.add_subplot(xlabel="coverage: % of messages, surest first", ylabel="% right")
    test, table = logs("test"), []
    for name in shipped_names():
        answers = predict(test, partial(link, model=load_model(name)))
        judged = [answer.sureness(log)[1:] for log, answer in zip(test, answers, strict=True)]
        confidence, right = np.concatenate(judged, axis=1)
        kept = np.arange(1, len(right) + 1)
        accuracy = right[np.argsort(-confidence, kind="stable")].cumsum() / kept
        axes.plot(100 * kept / len(kept), 100 * accuracy, label=name)
        sure = [confidence >= threshold for threshold in THRESHOLDS]
        cells = [f"{right[each].mean():.1%} of {each.mean():.0%}" for each in sure]
        error = score(test, answers)["calibration_error"] / 100
        table.append([f"`{name}`", f"{error:.3f}", *cells])
    print_table(["", "calibration error", *(f"from {each}" for each in THRESHOLDS)], table)
    axes.set_xlim(20, 100)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    PLOTS.mkdir(exist_ok=True)
    figure.savefig(PLOTS / "coverage.png")


if __name__ == "__main__":
    main()
