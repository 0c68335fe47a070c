"""Rows to what people came for: tables, the terminal, and more."""
