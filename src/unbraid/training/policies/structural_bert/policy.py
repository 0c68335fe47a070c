"""BERT reads every (message, candidate) pair, and a classifier sets each against a start."""

from typing import Annotated, Any

import torch
from msgspec import Meta
from msgspec.structs import replace
from torch import Tensor, nn

from unbraid.errors import UnbraidError
from unbraid.linking.features import Features
from unbraid.linking.stretch import Array, Stretch
from unbraid.training.policies.pairwise import FEATURES, PairwisePolicy
from unbraid.training.policies.pieces import in_pieces
from unbraid.training.policies.structural_bert.reader import PairReader
from unbraid.training.policies.structural_bert.structure import Structure
from unbraid.training.policy import Fraction, PolicySettings, Positive

_MESSAGES = 64  # Classified at once.


class StructuralBertSettings(PolicySettings, tag="structural-bert"):
    window: Annotated[int, Meta(gt=0, le=250)] = 50
    length: Annotated[int, Meta(ge=8, le=512)] = 128
    """The tokens that are read of a pair."""
    encoder_config: dict[str, Any] = {}
    """Changes to the encoder's configuration, such as fewer `num_hidden_layers`.
    A model's folder records the whole of it here, so as not to need the encoder again."""
    lstm_width: Positive = 128
    pair_features: bool = True
    """Whether the classifier also has the feed-forward policy's features."""
    dropout: Fraction = 0.1
    piece: Positive = 64
    """The pairs that the encoder reads at once, which bounds its memory."""


class StructuralBert(PairwisePolicy):
    settings: StructuralBertSettings

    def __init__(self, settings: StructuralBertSettings, vocabulary: int) -> None:
        super().__init__(settings, vocabulary)
        hidden = 4 * settings.lstm_width
        self.from_vectors = nn.Linear(2 * hidden, hidden)
        if settings.pair_features:
            self.from_features = nn.Sequential(
                nn.Linear(FEATURES, hidden), nn.ReLU(), nn.Linear(hidden, hidden)
            )
        self.out = nn.Sequential(nn.Tanh(), nn.Dropout(settings.dropout), nn.Linear(hidden, 1))
        if "model_type" in settings.encoder_config:
            self._build_on(PairReader.blank(settings.encoder_config))

    def start_from_pretrained(self) -> None:
        settings = self.settings
        reader = PairReader.pretrained(settings.encoder, settings.encoder_config)
        longest = getattr(reader.encoder.config, "max_position_embeddings", settings.length)
        if settings.length > longest:
            raise UnbraidError(f"{settings.encoder}: reads {longest} tokens; lower `policy.length`")
        self._build_on(reader)
        self.settings = replace(settings, encoder_config=reader.configuration())

    def _build_on(self, reader: PairReader) -> None:
        config = reader.encoder.config
        self.reader = reader
        self.structure = Structure(
            config.hidden_size, config.num_attention_heads, self.settings.lstm_width
        )

    def logits(self, stretch: Stretch, candidates: Array, features: Features[Array]) -> Tensor:
        message, candidate = features.behind.nonzero()
        mine, theirs = (stretch.text[candidates[message, column]] for column in (0, candidate))
        texts = list(zip(mine, theirs, strict=True))
        read = self.reader(texts, self.settings.length, self.settings.piece)
        present = self.tensor(features.behind)
        pairs = read.new_zeros(*present.shape, read.shape[1]).index_put((present,), read)
        people = (self.tensor(each[candidates]) for each in (stretch.author, stretch.mentions))
        return in_pieces(
            self._classify, _MESSAGES, self.pair_features(features), pairs, *people, present
        )

    def _classify(self, features: Tensor, *candidates: Tensor) -> Tensor:
        vectors = self.structure(*candidates)  # [message, candidate, 2 * LSTM width]
        own = vectors[:, :1].expand_as(vectors)
        hidden = self.from_vectors(torch.cat([vectors, own, vectors * own, vectors - own], dim=2))
        if self.settings.pair_features:
            hidden = hidden + self.from_features(features)
        logits: Tensor = self.out(hidden).squeeze(2)
        return logits
