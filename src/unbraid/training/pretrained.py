"""Pretrained encoders, by Hugging Face name or folder. Only training ever fetches one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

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


def embedding_table(name: str) -> Tensor:
    """[token, width]"""
    with fetching(name):
        from transformers import AutoModel

        encoder = AutoModel.from_pretrained(name, use_safetensors=True)
    table: Tensor = encoder.get_input_embeddings().weight.detach().float()
    return table
