"""Rows that carry a labelled log's gold links, for benchmarks of what comes after linking."""

from msgspec.structs import asdict

from unbraid import Row
from unbraid.evaluation import LabelledLog


def gold_rows(log: LabelledLog) -> dict[int, Row]:
    """The labelled lines, by line number. One that has several parents answers the latest."""
    rows, first_lines = {}, {}
    for line, conversation in log.conversations().items():
        parent = max(log.parents[line])
        rows[line] = Row(
            **asdict(log.messages[line]),
            parent_id=None if parent == line else log.messages[parent].id,
            conversation_id=log.messages[first_lines.setdefault(conversation, line)].id,
        )
    return rows
