"""Pretrained encoders: fetching one, rebuilding a saved one, and feeding either."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from tokenizers import Encoding, Tokenizer
from torch import Tensor, nn
from torch.nn.functional import normalize

from unbraid.errors import UnbraidError
from unbraid.linking.stretch import Array
from unbraid.training.pretrained import fetching

Encoder = Any  # A model of `transformers`, which is slow to import.

# Eager attention is the faster on short texts.
_LOADING: dict[str, Any] = {"attn_implementation": "eager", "dtype": torch.float32}
_CHARACTERS_PER_TOKEN = 20  # More than tokens have, so that a huge message is cut before reading.
_SENTENCES_AT_ONCE = 32


def pretrained_encoder(name: str, tokens: int) -> Encoder:
    """An encoder that can read so many tokens, beside its special ones."""
    with fetching(name):
        from transformers import AutoModel

        encoder = AutoModel.from_pretrained(name, use_safetensors=True, **_LOADING)
    if tokens > (most := getattr(encoder.config, "max_position_embeddings", 512) - 6):
        raise UnbraidError(f"{name}: reads {most} tokens at once, not {tokens}; lower `tokens`")
    return encoder


def blank_encoder(folder: Path) -> Encoder:
    """An encoder in the shape that `config.save_pretrained` wrote."""
    with fetching(str(folder)):
        from transformers import AutoConfig, AutoModel

        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        return AutoModel.from_config(config, trust_remote_code=False, **_LOADING)  # type: ignore[no-untyped-call]


def tokenised(tokenizer: Tokenizer, texts: Sequence[str], tokens: int) -> list[Encoding]:
    """The opening of each text, without special tokens."""
    openings = [text[: tokens * _CHARACTERS_PER_TOKEN] for text in texts]
    encodings: list[Encoding] = tokenizer.encode_batch_fast(openings, add_special_tokens=False)
    for encoding in encodings:
        encoding.truncate(tokens)
    return encodings


def padded(rows: Sequence[Sequence[int]], device: torch.device, filler: int = 0) -> Tensor:
    """[row, longest]"""
    table = np.full((len(rows), max(map(len, rows))), filler)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return torch.as_tensor(table, device=device)


class Sentences(nn.Module):
    """A frozen encoder's mean state for each text, worked out once."""

    def __init__(self, encoder: Encoder, tokenizer: Tokenizer, tokens: int) -> None:
        super().__init__()
        self.encoder = encoder.requires_grad_(False).eval()
        self.tokenizer, self.tokens = tokenizer, tokens
        self.known: dict[str, Array] = {}

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    def vectors(self, texts: Sequence[str]) -> Array:
        """[text, width] of length 1."""
        self.read(texts)
        return np.stack([self.known[text] for text in texts])

    def read(self, texts: Sequence[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        encodings = map(self.tokenizer.post_process, tokenised(self.tokenizer, new, self.tokens))
        ids = {text: each.ids for text, each in zip(new, encodings, strict=True)}
        new.sort(key=lambda text: len(ids[text]))
        for at in range(0, len(new), _SENTENCES_AT_ONCE):
            batch = new[at : at + _SENTENCES_AT_ONCE]
            tokens = padded([ids[text] for text in batch], self.encoder.device, -1)
            real = tokens >= 0
            states = self.encoder(input_ids=tokens * real, attention_mask=real).last_hidden_state
            vectors = normalize((states.float() * real[..., None]).sum(dim=1))
            self.known.update(zip(batch, vectors.cpu().numpy(), strict=True))
