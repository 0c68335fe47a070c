"""`unbraid adapt`"""

from typing import Annotated

from cyclopts import Parameter, validators

from unbraid.cli.options import Folder, Inputs, Reading
from unbraid.errors import needs_extra
from unbraid.loading import DEFAULT_MODEL


def adapt(
    inputs: Inputs,
    /,
    *,
    output: Folder,
    model: str = DEFAULT_MODEL,
    steps: Annotated[int | None, Parameter(validator=validators.Number(gt=0))] = None,
    reading: Reading | None = None,
) -> None:
    """Fit a model to your own community's chat.

    Parameters
    ----------
    output
        The new model's folder.
    model
        The model to start from: a shipped name, or a folder.
    steps
        How long to train. By default, up to 600, by the size of the chat.
    """
    with needs_extra("train"):
        from unbraid import training
    messages = (reading or Reading()).read(inputs)
    measure, before, after = training.adapt(messages, output, model, steps)
    print(f"On the latest messages, held out: {measure}")
    for label, judgement in (("before", before), ("after", after)):
        print(f"{label:7}{judgement.score:5.1f}%  ({judgement.starts:.1f}% start a conversation)")
    if after == before:
        print("Training did not help, so the folder holds the model unchanged.")
