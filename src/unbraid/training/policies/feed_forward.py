"""The feed-forward baseline of Kummerfeld et al. 2019, on our features."""

import torch
from torch import Tensor, nn

from unbraid.linking.features import Features
from unbraid.linking.stretch import PADDING_TOKEN, Array, Stretch
from unbraid.training.policies.pairwise import FEATURES, PairwisePolicy
from unbraid.training.policy import PolicySettings, Positive
from unbraid.training.pretrained import embedding_table

_ROWS = 64  # Messages at a time, whose hidden layers stay in the processor's cache.


class FeedForwardSettings(PolicySettings, tag="feed-forward"):
    """Two softsign layers over a pair's features and its two averaged word vectors."""

    word_width: Positive = 50
    """The principal components that are kept of the encoder's embeddings. They are not trained."""
    width: Positive = 512


class FeedForward(PairwisePolicy):
    settings: FeedForwardSettings

    def __init__(self, settings: FeedForwardSettings, vocabulary: int) -> None:
        super().__init__(settings, vocabulary)
        self.words = nn.EmbeddingBag.from_pretrained(
            torch.zeros(vocabulary, settings.word_width), padding_idx=PADDING_TOKEN
        )
        self.layers = nn.Sequential(
            nn.Linear(FEATURES + 2 * settings.word_width, settings.width),
            nn.Softsign(),
            nn.Linear(settings.width, settings.width),
            nn.Softsign(),
            nn.Linear(settings.width, 1),
        )

    def start_from_pretrained(self) -> None:
        table = embedding_table(self.settings.encoder)[: self.words.num_embeddings]
        kept = min(self.settings.word_width, *table.shape)
        components, sizes, _ = torch.pca_lowrank(table, kept)
        vectors = components * sizes
        self.words.weight[:, :kept] = vectors / vectors.std() / 2

    def logits(self, stretch: Stretch, candidates: Array, features: Features[Array]) -> Tensor:
        theirs = self.words(self.tensor(stretch.tokens))[self.tensor(candidates)]
        mine = theirs[:, :1].expand_as(theirs)  # [message, candidate, word width]
        pairs = torch.cat([self.pair_features(features), mine, theirs], dim=2)
        return torch.cat([self.layers(rows) for rows in torch.split(pairs, _ROWS)]).squeeze(2)
