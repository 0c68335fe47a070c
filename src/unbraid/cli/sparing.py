"""No command writes over what it reads."""

from collections.abc import Iterable
from pathlib import Path

from unbraid.errors import UnbraidError


def spare_inputs(inputs: Iterable[Path], *outputs: Path | None) -> None:
    """Refuse an existing output that is an input, holds one, or would be read as part of one."""
    for output in filter(Path.exists, filter(None, outputs)):
        target = output.resolve()
        is_read = target.suffix.lower() != ".html"  # A folder's pages are passed over.
        for source in map(Path.resolve, inputs):
            if source.is_relative_to(target) or (is_read and target.is_relative_to(source)):
                raise UnbraidError(f"{output}: is also being read as input; write to another place")
