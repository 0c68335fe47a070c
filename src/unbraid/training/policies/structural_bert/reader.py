"""Pairs of texts to [CLS] vectors, by any Hugging Face encoder."""

from typing import Any, Self

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from unbraid.errors import UnbraidError
from unbraid.training.policies.pieces import in_pieces
from unbraid.training.pretrained import fetching, tokenizer_of

# A configuration may name code, or an attention kernel to download. These overrule it.
_LIBRARY_CODE_ONLY: dict[str, Any] = {"trust_remote_code": False, "attn_implementation": "eager"}


class PairReader(nn.Module):
    """An encoder whose tokenizer is stored among its weights."""

    tokenizer: Tokenizer

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    @classmethod
    def pretrained(cls, name: str, changes: dict[str, Any]) -> Self:
        with fetching(name):
            from transformers import AutoConfig, AutoModel

            config = AutoConfig.from_pretrained(name, trust_remote_code=False)
            if unknown := [key for key in changes if not hasattr(config, key)]:
                raise UnbraidError(
                    f"{name}: has no setting `{unknown[0]}`; correct `policy.encoder_config`"
                )
            config.update(changes)
            encoder = AutoModel.from_pretrained(
                name, config=config, use_safetensors=True, dtype=torch.float32, **_LIBRARY_CODE_ONLY
            )
        reader = cls(encoder)
        reader.tokenizer = tokenizer_of(name)
        return reader

    @classmethod
    def blank(cls, configuration: dict[str, Any]) -> Self:
        """To be filled by `load_state_dict`. Nothing is fetched."""
        from transformers import AutoConfig, AutoModel

        config = AutoConfig.for_model(**configuration)
        return cls(AutoModel.from_config(config, **_LIBRARY_CODE_ONLY))  # type: ignore[no-untyped-call]

    def configuration(self) -> dict[str, Any]:
        """What `blank` needs."""
        return {key: value for key, value in self.encoder.config.to_dict().items() if key[0] != "_"}

    def get_extra_state(self) -> Tensor:
        return torch.frombuffer(bytearray(self.tokenizer.to_str(), "utf-8"), dtype=torch.uint8)

    def set_extra_state(self, state: Tensor) -> None:
        self.tokenizer = Tokenizer.from_buffer(state.numpy().tobytes())

    def forward(self, pairs: list[tuple[str, str]], length: int, piece: int) -> Tensor:
        """[pair, width]. Pairs are cut to `length` tokens, sorted, and read `piece` at once."""
        self.tokenizer.enable_truncation(length)
        self.tokenizer.enable_padding(pad_id=self.encoder.config.pad_token_id or 0)
        encodings = self.tokenizer.encode_batch_fast(pairs)
        columns = np.array([(e.ids, e.type_ids, e.attention_mask) for e in encodings], np.int32)
        tokens = torch.as_tensor(columns, device=self.encoder.device)  # [pair, 3, token]
        order = tokens[:, 2].sum(dim=1).argsort(stable=True)
        return in_pieces(self._read, piece, tokens[order])[order.argsort()]

    def _read(self, tokens: Tensor) -> Tensor:
        ids, segments, present = tokens[..., tokens[:, 2].any(dim=0)].long().unbind(dim=1)
        inputs = {"input_ids": ids, "attention_mask": present}
        if getattr(self.encoder.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = segments
        # A copy, as a view would keep every token's vector alive.
        first: Tensor = self.encoder(**inputs).last_hidden_state[:, 0].clone()
        return first
