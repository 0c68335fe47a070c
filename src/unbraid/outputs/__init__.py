"""Rows to what people came for: tables, the terminal, a viewer, chunks, answers, dialogues."""

from unbraid.outputs.jsonl import write_jsonl
from unbraid.outputs.targets import write_records, write_rows
from unbraid.outputs.viewer import render_html

__all__ = ["render_html", "write_jsonl", "write_records", "write_rows"]
