"""A LlamaIndex reader."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from unbraid.errors import needs_extra
from unbraid.integrations.documents import documents
from unbraid.loading import DEFAULT_MODEL, ModelChoice
from unbraid.outputs.chunks import MAX_TOKENS, TokenCounter, estimate_tokens

with needs_extra("llama-index"):
    from llama_index.core.readers.base import BaseReader
    from llama_index.core.schema import Document


@dataclass
class UnbraidReader(BaseReader):
    """One document for each chunk of a source, which is anything that `unbraid.read` takes."""

    model: ModelChoice = DEFAULT_MODEL
    max_tokens: int = MAX_TOKENS
    count_tokens: TokenCounter = estimate_tokens

    def lazy_load_data(
        self, source: Any, extra_info: dict[str, Any] | None = None
    ) -> Iterator[Document]:
        """`extra_info` joins each document's metadata, as `SimpleDirectoryReader` expects."""
        for key, text, fields in documents(source, self.model, self.max_tokens, self.count_tokens):
            metadata = (extra_info or {}) | fields
            # LlamaIndex embeds metadata with the text unless told, which would break `max_tokens`.
            yield Document(
                id_=key,
                text=text,
                metadata=metadata,
                excluded_embed_metadata_keys=list(metadata),
                excluded_llm_metadata_keys=["conversation_id", "message_ids", "participants"],
            )
