"""Keeps a policy's topics as alike as a pretrained sentence encoder finds the messages.

That encoder has read far more than any chat, and reply labels alone would wear its knowledge away.
"""

import torch
from torch import Tensor
from torch.nn.functional import mse_loss, normalize, pad

from unbraid.linking.stretch import MENTION_TOKEN, PADDING_TOKEN, Array
from unbraid.training.pretrained import encoder_of, tokenizer_of

COMPARED = 768  # Messages of a step, each with each.


class Meaning:
    def __init__(self, encoder: str, device: torch.device) -> None:
        self._encoder = encoder_of(encoder).to(device).eval()
        self._opening, self._closing = tokenizer_of(encoder).encode("").ids[:2]

    def loss(self, topics: Tensor, tokens: Array) -> Tensor:
        """The squared error of the cosines between `topics` [message, width]."""
        ours = normalize(topics[:COMPARED].float(), dim=1)
        theirs = self._vectors(torch.as_tensor(tokens[:COMPARED], device=ours.device).long())
        return mse_loss((ours @ ours.T).float(), (theirs @ theirs.T).float())

    @torch.no_grad()
    def _vectors(self, tokens: Tensor) -> Tensor:
        """[message, token] to [message, encoder's width] unit vectors."""
        ends = 1 + (tokens != PADDING_TOKEN).sum(dim=1, keepdim=True)
        tokens = pad(pad(tokens, (1, 0), value=self._opening), (0, 1))
        tokens.scatter_(1, ends, self._closing)
        read = (tokens != PADDING_TOKEN) & (tokens != MENTION_TOKEN)
        vectors = self._encoder(tokens, attention_mask=read).last_hidden_state
        return normalize((vectors * read[..., None]).sum(dim=1), dim=1)
