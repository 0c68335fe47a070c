"""What the user may settle when a file does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from unbraid.errors import UnbraidError

DateOrder = Literal["dmy", "mdy", "ymd"]


@dataclass(frozen=True)
class Options:
    format: str | None = None
    """The format of every file, in place of recognition."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """A table's column for each of our fields, where the usual names do not find it."""
    date_order: DateOrder | None = None
    """How to read a date such as 03/04/05."""
    topics_apart: bool = True
    """If false, the topics of one chat stay interleaved by time, as people saw them."""

    def __post_init__(self) -> None:
        if self.date_order not in (None, *get_args(DateOrder)):
            raise UnbraidError(f"{self.date_order}: is not a date order; use dmy, mdy or ymd")
