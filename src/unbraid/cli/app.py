"""The list of commands, and how their failures reach the user."""

import logging
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError

from unbraid.errors import UnbraidError
from unbraid.outputs.escaping import printable

COMMANDS = {
    "split": "split:split",
    "read": "read:read",
    "eval": "evaluate:evaluate",
    "stream": "stream:stream",
    "serve": "serve:serve",
    "train": "train:train",
    "chunks": "chunks:write_chunks",
    "qa": "qa:write_questions",
    "dialogues": "dialogues:write_dialogues",
    "adapt": "adapt:adapt",
    "pairs": "pairs:app",
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command. Bad input exits 2 with one line on standard error."""
    app = App(name="unbraid", help="Untangle a group chat.", result_action="return_value")
    for name, target in COMMANDS.items():
        app.command(f"unbraid.cli.{target}", name=name)
    logger = logging.getLogger("unbraid")
    logger.handlers, logger.propagate = [_Notices()], False
    logger.setLevel(logging.INFO)
    try:
        app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. Keep the final flush from failing too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UnbraidError, CycloptsError, OSError) as error:
        logger.error("%s", error)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


class _Notices(logging.Handler):
    """One line a notice on standard error. A notice may quote chat text, so it is escaped."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"unbraid: {printable(record.getMessage())}", file=sys.stderr)
