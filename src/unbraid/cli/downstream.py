"""What the commands downstream of `split` share."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from cyclopts import Parameter

from unbraid.api import linked
from unbraid.chat import Row
from unbraid.cli.options import Inputs, Reading
from unbraid.cli.progress import with_progress
from unbraid.loading import DEFAULT_MODEL


@Parameter(name="*", negative="")
@dataclass
class Linking:
    model: str = DEFAULT_MODEL
    """The model that links an export. Rows that `split` wrote keep their links."""
    ignore_native: bool = False
    """Hide the platform's own replies and threads from the model."""
    reading: Reading = field(default_factory=Reading)

    def rows(self, inputs: Inputs) -> Iterable[Row]:
        messages = self.reading.read(inputs)
        return with_progress(linked(messages, self.model, ignore_native=self.ignore_native))
