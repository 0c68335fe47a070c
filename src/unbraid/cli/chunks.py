"""`unbraid chunks`"""

from unbraid.cli.downstream import Linking
from unbraid.cli.options import Inputs, JsonlOutput
from unbraid.cli.sparing import spare_inputs
from unbraid.outputs import write_records
from unbraid.outputs.chunks import MAX_TOKENS, chunks


def write_chunks(
    inputs: Inputs,
    /,
    *,
    output: JsonlOutput = None,
    max_tokens: int = MAX_TOKENS,
    linking: Linking | None = None,
) -> None:
    """Make passages for a retrieval index, one for each conversation.

    Parameters
    ----------
    max_tokens
        A longer conversation is cut between messages, and its question repeated.
    """
    spare_inputs(inputs, output)
    write_records(chunks((linking or Linking()).rows(inputs), max_tokens), output)
