"""An untangled chat, and everything that can be made of it."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from unbraid.chat import Conversation, Row, conversations
from unbraid.errors import needs_extra
from unbraid.outputs import write_rows
from unbraid.outputs.chunks import MAX_TOKENS, Chunk, TokenCounter, chunks, estimate_tokens
from unbraid.outputs.dialogues import Dialogue, dialogues
from unbraid.outputs.questions import Question, Ranker, questions
from unbraid.outputs.tables import to_arrow
from unbraid.outputs.viewer import notebook_html

if TYPE_CHECKING:
    import pandas
    import polars


@dataclass(frozen=True, repr=False)
class Result:
    """One row for each message."""

    rows: list[Row]

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Result: {len(self):,} messages, {len(self.conversations):,} conversations>"

    def _repr_html_(self) -> str:
        return notebook_html(self.rows)

    @cached_property
    def conversations(self) -> list[Conversation]:
        """Every row in exactly one conversation; a system line stands alone."""
        return conversations(self.rows)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write a .jsonl, .csv, .parquet or .html file, or a .convokit folder."""
        write_rows(self.rows, Path(path))

    def to_pandas(self) -> "pandas.DataFrame":
        with needs_extra("pandas"):
            import pandas  # noqa: F401 (Arrow's own error would not say how to install it)
        return to_arrow(self.rows).to_pandas()

    def to_polars(self) -> "polars.DataFrame":
        with needs_extra("polars"):
            import polars
        return polars.DataFrame(to_arrow(self.rows))

    def chunks(
        self, max_tokens: int = MAX_TOKENS, count_tokens: TokenCounter = estimate_tokens
    ) -> list[Chunk]:
        """Passages for retrieval: one a conversation, or several for one over `max_tokens`."""
        return list(chunks(self.rows, max_tokens, count_tokens))

    def qa(
        self,
        *,
        unanswered: bool = False,
        older_than: timedelta | None = None,
        ranker: Ranker | None = None,
    ) -> list[Question]:
        """The questions, each with its answers and whether it was solved."""
        return list(
            questions(self.rows, unanswered=unanswered, older_than=older_than, ranker=ranker)
        )

    def dialogues(
        self,
        assistant: str | None = None,
        *,
        pseudonymise: bool = False,
        keep: Collection[str] = (),
    ) -> list[Dialogue]:
        """Reply threads in the chat fine-tuning format."""
        return list(dialogues(self.rows, assistant, pseudonymise=pseudonymise, keep=keep))
