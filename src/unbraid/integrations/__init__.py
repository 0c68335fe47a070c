"""Chunks as the documents of retrieval frameworks. Each module imports its own framework."""
