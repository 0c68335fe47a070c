"""`unbraid train`"""

from pathlib import Path

from unbraid.cli.options import Folder
from unbraid.errors import needs_extra


def train(
    recipe: Path,
    /,
    *,
    output: Folder,
    work: Path | None = None,
    seed: int | None = None,
    device: str | None = None,
) -> None:
    """Train a model by a recipe. Run it again to resume.

    Parameters
    ----------
    recipe
        A TOML file of stages.
    output
        The model's folder.
    work
        Where checkpoints, logs and teachers go. By default, OUTPUT.work.
    seed
        In place of the recipe's.
    device
        A PyTorch device. By default, a GPU if there is one.
    """
    with needs_extra("train"):
        from unbraid import training
    training.train(recipe, output, work=work, seed=seed, device=device)
