"""A message's tokens to one vector."""

import torch
from torch import Tensor, nn

from unbraid.linking.stretch import PADDING_TOKEN, TOKENS
from unbraid.training.policy import RULED_OUT

POOLS = 3


class TokenPools(nn.Module):
    """An embedding table and a few attention pools, which also weigh a token by its place."""

    def __init__(self, vocabulary: int, token_width: int, width: int, masking: float) -> None:
        super().__init__()
        self.masking = masking
        self.table = nn.Embedding(vocabulary, token_width, padding_idx=PADDING_TOKEN)
        self.salience = nn.Linear(token_width, POOLS, bias=False)
        self.place = nn.Parameter(torch.zeros(POOLS, TOKENS))
        with torch.no_grad():
            self.place[0] = -torch.arange(TOKENS)  # One pool starts out on the opening words.
        self.project = nn.Linear(POOLS * token_width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        """[message, token] to [message, width]"""
        if self.training:
            kept = torch.rand(tokens.shape, device=tokens.device) >= self.masking
            tokens = tokens * kept
        vectors = self.table(tokens)  # [message, token, token width]
        padding = (tokens == PADDING_TOKEN)[:, None] * RULED_OUT
        weights = (self.salience(vectors).transpose(1, 2) + self.place + padding).softmax(dim=2)
        pooled: Tensor = self.project((weights @ vectors).flatten(1))
        return pooled

    @torch.no_grad()
    def start_from(self, embeddings: Tensor) -> None:
        """Fill the table with the principal components of a pretrained one."""
        centred = embeddings - embeddings.mean(dim=0)
        directions = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)
        components = centred @ directions[:, : self.table.embedding_dim]
        self.table.weight.copy_(components / components.std() / 2)
        self.table.weight[PADDING_TOKEN] = 0
