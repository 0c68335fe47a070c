"""Rows to what people came for: tables, the terminal, a viewer, chunks, answers, dialogues."""

from unbraid.outputs.jsonl import write_jsonl
from unbraid.outputs.targets import write_records, write_rows

__all__ = ["write_jsonl", "write_records", "write_rows"]
