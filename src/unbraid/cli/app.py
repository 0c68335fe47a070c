"""The list of commands, and how their failures reach the user."""

import atexit
import logging
import os
import signal
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError

from unbraid.errors import UnbraidError
from unbraid.outputs.escaping import printable

COMMANDS = {
    "split": ("split:split", "Find each message's parent and conversation."),
    "read": ("read:read", "Write any chat as JSON Lines, unlinked."),
    "chunks": ("chunks:write_chunks", "Cut a chat into passages for retrieval."),
    "qa": ("qa:write_questions", "List questions and their answers."),
    "dialogues": ("dialogues:write_dialogues", "Write threads as fine-tuning data."),
    "stream": ("stream:stream", "Link messages as they arrive."),
    "serve": ("serve:serve", "Run the HTTP service."),
    "eval": ("evaluate:evaluate", "Score a model against labels or native replies."),
    "adapt": ("adapt:adapt", "Fit a model to your own community."),
    "train": ("train:train", "Train a model by a recipe."),
    "pairs": ("pairs:app", "Classify pairs of messages."),
}


def commands() -> App:
    app = App(name="unbraid", help="Untangle a group chat.", result_action="return_value")
    for place, (name, (target, summary)) in enumerate(COMMANDS.items()):
        app.command(f"unbraid.cli.{target}", name=name, help=summary, sort_key=place)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command. Bad input exits 2 with one line on standard error."""
    logger = logging.getLogger("unbraid")
    logger.handlers, logger.propagate = [_Notices()], False
    logger.setLevel(logging.INFO)
    on_terminate = signal.signal(signal.SIGTERM, _unwind)
    try:
        commands()(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. Keep the final flush from failing too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except CycloptsError as error:
        command = " ".join(["unbraid", *(error.command_chain or ())])
        logger.error("%s See `%s --help`.", error, command)
        sys.exit(2)
    except (UnbraidError, OSError) as error:
        logger.error("%s", error)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        signal.signal(signal.SIGTERM, on_terminate)


def _unwind(number: int, _: object) -> None:
    """Die of the signal only after unwinding, so that no half-written output stays behind."""
    atexit.register(signal.raise_signal, number)
    sys.exit(128 + number)


class _Notices(logging.Handler):
    """One line a notice on standard error. A notice may quote chat text, so it is escaped."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"unbraid: {printable(record.getMessage())}", file=sys.stderr)
