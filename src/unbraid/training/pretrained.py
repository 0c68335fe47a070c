"""Pretrained encoders, by Hugging Face name or folder. Only training ever fetches one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tokenizers import Tokenizer
from torch import Tensor

from unbraid.errors import UnbraidError


@contextmanager
def fetching(name: str) -> Iterator[None]:
    """Around a `transformers` import and load: no telemetry, and a failure is one line."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from transformers.utils import logging

    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise UnbraidError(
            f"{name}: cannot load this encoder ({cause}); give a Hugging Face name or a folder"
        ) from error


def tokenizer_of(name: str) -> Tokenizer:
    with fetching(name):
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(name).backend_tokenizer


def encoder_of(name: str) -> Any:
    """A `transformers` model."""
    with fetching(name):
        from transformers import AutoModel

        return AutoModel.from_pretrained(name, use_safetensors=True).float()


def embedding_table(name: str) -> Tensor:
    """[token, width]"""
    table: Tensor = encoder_of(name).get_input_embeddings().weight.detach()
    return table
