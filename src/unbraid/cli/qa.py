"""`unbraid qa`"""

from datetime import timedelta
from pathlib import Path

from unbraid.cli.downstream import Linking
from unbraid.cli.options import Flag, Inputs, JsonlOutput
from unbraid.cli.sparing import spare_inputs
from unbraid.outputs import write_records
from unbraid.outputs.questions import questions


def write_questions(
    inputs: Inputs,
    /,
    *,
    output: JsonlOutput = None,
    unanswered: Flag = False,
    older_than: timedelta | None = None,
    ranker: Path | None = None,
    linking: Linking | None = None,
) -> None:
    """List the questions, with their answers best first.

    Parameters
    ----------
    unanswered
        Only those that have no answer and were not called solved.
    older_than
        Only those asked at least this long ago, such as 90m, 24h or 7d.
    ranker
        A model that `unbraid pairs train` wrote, to order the answers in place of the rules.
    """
    spare_inputs(inputs, output)
    rank = None
    if ranker:
        from unbraid.pairs import load_model

        rank = load_model(ranker).rank
    rows = (linking or Linking()).rows(inputs)
    write_records(
        questions(rows, unanswered=unanswered, older_than=older_than, ranker=rank), output
    )
