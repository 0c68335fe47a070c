"""The shipped policy: text, context, a draft over all candidates, and rounds of refinement."""

import torch
from torch import Tensor, nn

from unbraid.linking.features import (
    MESSAGE_FEATURES,
    PAIR_FEATURES,
    UNIT,
    Features,
    describe,
    history_needed,
)
from unbraid.linking.mentions import REMEMBERED
from unbraid.linking.runtime import in_whole_tiles
from unbraid.linking.scoring import Reach
from unbraid.linking.stretch import Array, Stretch
from unbraid.training.policies.network.bands import Memory
from unbraid.training.policies.network.context import ContextLayer, Relations
from unbraid.training.policies.network.draft import Draft
from unbraid.training.policies.network.refinement import BELIEFS, Refinement
from unbraid.training.policies.network.settings import NetworkSettings
from unbraid.training.policies.network.text import Text
from unbraid.training.policy import RULED_OUT, Policy, Scores


class Network(Policy):
    settings: NetworkSettings

    def __init__(self, settings: NetworkSettings, vocabulary: int) -> None:
        super().__init__(settings, vocabulary)
        width, rounds = settings.width, range(settings.refinements)
        self.text = Text(settings, vocabulary)
        self.from_features = nn.Sequential(
            nn.Linear(MESSAGE_FEATURES, width), nn.ReLU(), nn.Linear(width, width)
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.relations = Relations(PAIR_FEATURES, settings)
        self.context = nn.ModuleList(ContextLayer(settings) for _ in range(settings.context_layers))
        self.draft = Draft(settings)
        self.believed_relations = nn.ModuleList(Relations(BELIEFS, settings) for _ in rounds)
        self.believed_context = nn.ModuleList(ContextLayer(settings) for _ in rounds)
        self.refinements = nn.ModuleList(Refinement(settings) for _ in rounds)

    @property
    def reach(self) -> Reach:
        settings = self.settings
        layers = settings.context_layers + settings.refinements
        behind = REMEMBERED + history_needed(settings.window) + layers * settings.context
        behind += (1 + settings.refinements) * settings.window
        return Reach(
            settings.window, settings.look_ahead, behind, (1 + layers) * settings.look_ahead
        )

    def start_from_pretrained(self) -> None:
        self.text.start_from_pretrained()

    def features(self, stretch: Stretch) -> Features[Array]:
        return describe(stretch, self.settings.window, self.settings.look_ahead)

    def forward(self, stretch: Stretch) -> Scores:
        arrays = in_whole_tiles(self.features(stretch))
        features = Features(*(torch.as_tensor(each, device=self.device) for each in arrays))
        texts = self.text(features.tokens)
        scores = None
        for logits in self.rounds(texts, features, Memory(self.settings.window)):
            links, together = logits[:, : len(stretch)]
            scores = Scores(links, together, draft=scores)
        assert scores is not None
        return scores._replace(topics=self._topics(texts)[: len(stretch)])

    def _topics(self, texts: Tensor) -> Tensor:
        return texts[:, -(self.settings.topic_width or self.settings.width) :]

    def rounds(self, texts: Tensor, features: Features[Tensor], memory: Memory) -> list[Tensor]:
        """[2, message, candidate] logits of "is the parent" and "is in the same conversation":
        the draft's, then each refinement's. `texts` is from `self.text`. All is in whole tiles.
        """
        _, messages, planes, witnesses, behind, ahead, allowed = features
        pairs = planes.flatten(1).T.contiguous().to(messages.dtype) / UNIT
        pairs = pairs.unflatten(0, (-1, self.settings.window + 1))  # [message, candidate, feature]
        visible = torch.cat([ahead[:, 1:].flip(1), behind[:, : self.settings.context + 1]], dim=1)
        hidden = ~visible * RULED_OUT

        vectors = self.dropout(texts[:, : self.settings.width]) + self.from_features(messages)
        relations = self.relations(pairs)
        active = relations.relu()
        for layer in self.context:
            vectors = layer(vectors, active, hidden, memory)

        logits, facts = self.draft(self._topics(texts), vectors, pairs, memory)
        rounds = [logits + ~torch.stack([allowed, behind]) * RULED_OUT]
        for believed, layer, refine in zip(
            self.believed_relations, self.believed_context, self.refinements, strict=True
        ):
            links, together = rounds[-1].detach().unbind()
            beliefs = torch.stack([links.softmax(dim=1), together.sigmoid()]).permute(1, 2, 0)
            vectors = layer(vectors, (relations + believed(4 * beliefs)).relu(), hidden, memory)
            rounds.append(refine(vectors, facts, witnesses, rounds[-1], beliefs, memory))
        return [*rounds[:-1], rounds[-1] / self.settings.temperature]
