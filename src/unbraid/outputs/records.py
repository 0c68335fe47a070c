"""Which fields of a record are written out."""

from operator import attrgetter
from typing import Any

import msgspec

from unbraid.chat import Message, Row

_PROJECTIONS = {
    kind: (msgspec.defstruct(kind.__name__, kind.FIELDS, gc=False), attrgetter(*kind.FIELDS))
    for kind in (Message, Row)
}


class Record(msgspec.Struct, gc=False):
    """One line of a command's output. Its fields can be read as attributes or as keys."""

    def __getitem__(self, field: str) -> Any:
        return msgspec.structs.asdict(self)[field]

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON values."""
        record: dict[str, Any] = msgspec.to_builtins(self.written())
        return record

    def written(self) -> object:
        """What stands for the record in JSON."""
        return self


def written(record: object) -> object:
    """`record` without the fields of its messages that only inform the model."""
    if isinstance(record, Message):
        projection, fields = _PROJECTIONS[type(record)]
        return projection(*fields(record))
    return record.written() if isinstance(record, Record) else record
