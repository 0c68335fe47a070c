"""A LangChain document loader."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from unbraid.errors import needs_extra
from unbraid.integrations.documents import documents
from unbraid.loading import DEFAULT_MODEL, ModelChoice
from unbraid.outputs.chunks import MAX_TOKENS, TokenCounter, estimate_tokens

with needs_extra("langchain"):
    from langchain_core.document_loaders import BaseLoader
    from langchain_core.documents import Document


@dataclass
class UnbraidLoader(BaseLoader):
    """One document for each chunk of `source`, which is anything that `unbraid.read` takes."""

    source: Any
    model: ModelChoice = DEFAULT_MODEL
    max_tokens: int = MAX_TOKENS
    count_tokens: TokenCounter = estimate_tokens

    def lazy_load(self) -> Iterator[Document]:
        found = documents(self.source, self.model, self.max_tokens, self.count_tokens)
        for key, text, metadata in found:
            yield Document(id=key, page_content=text, metadata=metadata)
