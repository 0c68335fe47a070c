"""What the frameworks' loaders share."""

from collections.abc import Iterator
from typing import Any

from unbraid.api import linked
from unbraid.loading import ModelChoice
from unbraid.outputs.chunks import TokenCounter, chunks
from unbraid.readers import read


def documents(
    source: Any, model: ModelChoice, max_tokens: int, count_tokens: TokenCounter
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each chunk's id, text and other fields. Nulls are left out, as some stores refuse them."""
    for chunk in chunks(linked(read(source), model), max_tokens, count_tokens):
        fields = {name: value for name, value in chunk.to_dict().items() if value is not None}
        yield fields.pop("id"), fields.pop("text"), fields
