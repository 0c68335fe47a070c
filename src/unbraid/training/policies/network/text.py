"""A message's tokens to one vector."""

import torch
from torch import Tensor, nn

from unbraid.errors import UnbraidError
from unbraid.linking.stretch import PADDING_TOKEN, TOKENS
from unbraid.training.policies.network.encoder import Encoder
from unbraid.training.policies.network.settings import NetworkSettings
from unbraid.training.policy import RULED_OUT
from unbraid.training.pretrained import embedding_table, encoder_of

POOLS = 3


class Text(nn.Module):
    """An embedding table, perhaps encoder layers, and attention pools that also weigh places."""

    def __init__(self, settings: NetworkSettings, vocabulary: int) -> None:
        super().__init__()
        self.settings = settings
        width, layers = settings.token_width, settings.encoder_layers
        self.table = nn.Embedding(vocabulary, width, padding_idx=PADDING_TOKEN)
        sizes = layers, width, settings.encoder_heads, settings.encoder_inner_width
        self.encoder = Encoder(*sizes) if layers else None
        self.salience = nn.Linear(width, POOLS, bias=False)
        self.place = nn.Parameter(torch.zeros(POOLS, TOKENS))
        with torch.no_grad():
            self.place[0] = -torch.arange(TOKENS)  # One pool starts out on the opening words.
        self.project = nn.Linear(POOLS * width, settings.width + settings.topic_width)

    def forward(self, tokens: Tensor, padded: bool = True) -> Tensor:
        """[message, token] to [message, width + topic width]"""
        if self.training:
            kept = torch.rand(tokens.shape, device=tokens.device) >= self.settings.token_masking
            tokens = tokens * kept
        places = torch.arange(tokens.shape[1], device=tokens.device)
        real = (tokens != PADDING_TOKEN) | (places == 0)  # An empty message is one blank token.
        vectors = self.table(tokens)  # [message, token, token width]
        if self.encoder:
            vectors = self.encoder(vectors, real if padded else None)
        logits = self.salience(vectors).transpose(1, 2) + self.place[:, : tokens.shape[1]]
        weights = (logits + ~real[:, None] * RULED_OUT).softmax(dim=2)
        pooled: Tensor = self.project((weights @ vectors).flatten(1))
        return pooled

    @torch.no_grad()
    def start_from_pretrained(self) -> None:
        name = self.settings.encoder
        if not self.encoder:
            embeddings = embedding_table(name)
            if embeddings.shape[1] < self.table.embedding_dim:
                raise UnbraidError(
                    f"{name}: its embeddings are {embeddings.shape[1]} wide; lower `token_width`"
                )
            self.table.weight.copy_(_components(embeddings, self.table.embedding_dim))
            self.table.weight[PADDING_TOKEN] = 0
            return
        bert = encoder_of(name).state_dict()
        try:
            self.encoder.start_from(bert)
            self.table.weight.copy_(bert["embeddings.word_embeddings.weight"])
        except (KeyError, RuntimeError) as error:
            raise UnbraidError(
                f"{name}: is not a BERT of the recipe's size; give its `token_width`, "
                "`encoder_heads` and `encoder_inner_width`, and at most its `encoder_layers`"
            ) from error


def _components(embeddings: Tensor, count: int) -> Tensor:
    """[token, count] the principal components of a table."""
    centred = embeddings - embeddings.mean(dim=0)
    directions = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)
    components: Tensor = centred @ directions[:, :count]
    return components / components.std() / 2
