"""`unbraid dialogues`"""

from typing import Annotated

from cyclopts import Parameter

from unbraid.cli.downstream import Linking
from unbraid.cli.options import Flag, Inputs, JsonlOutput
from unbraid.cli.sparing import spare_inputs
from unbraid.outputs import write_records
from unbraid.outputs.dialogues import dialogues


def write_dialogues(
    inputs: Inputs,
    /,
    *,
    output: JsonlOutput = None,
    assistant: str | None = None,
    pseudonymise: Annotated[Flag, Parameter(alias="--pseudonymize")] = False,
    keep: Annotated[tuple[str, ...], Parameter(negative="")] = (),
    linking: Linking | None = None,
) -> None:
    """Make fine-tuning data of the reply threads.

    Parameters
    ----------
    assistant
        Who plays the assistant. By default, everyone but whoever opened the conversation.
    pseudonymise
        Replace people's names in the text with person1, person2 and so on.
    keep
        A word that is not to be replaced though somebody goes by it. May be repeated.
    """
    spare_inputs(inputs, output)
    rows = (linking or Linking()).rows(inputs)
    write_records(dialogues(rows, assistant, pseudonymise=pseudonymise, keep=keep), output)
