"""A stage's log as curves."""

from pathlib import Path

from unbraid.files import replacing
from unbraid.training.optimisation import read_log

CURVES = "curves.png"
_COLUMNS = 3


def plot_log(folder: Path) -> None:
    """Draw each figure that `optimise` logged in `folder` against the step, as `CURVES` there."""
    from matplotlib.figure import Figure

    lines = read_log(folder)
    names = [name for name in lines[-1] if name not in ("step", "seconds")]
    rows = -(-len(names) // _COLUMNS)
    figure = Figure(figsize=(3 * _COLUMNS, 2.2 * rows), layout="constrained")
    for place, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, _COLUMNS, place, title=name, xlabel="step")
        axes.plot([line["step"] for line in lines], [line[name] for line in lines], marker=".")
    with replacing(folder / CURVES) as draft:
        figure.savefig(draft)
