"""What the paper leaves as future work: the same pairs, scored with the chat around them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from torch import Tensor

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.evaluation import LabelledLog
from unbraid.linking.bands import earlier
from unbraid.linking.features import UNIT, Features
from unbraid.linking.folder import WORDS
from unbraid.linking.lexicon import Lexicon, WordCounts
from unbraid.linking.scoring import Model
from unbraid.linking.stretch import Array, Stretch
from unbraid.pairs.labels import Labelled
from unbraid.pairs.models.encoders import Encoder, Sentences, blank_encoder, pretrained_encoder
from unbraid.pairs.models.scorer import Course, PairNetwork, saved_tokenizer
from unbraid.pairs.recipe import Context
from unbraid.pairs.sets import PairSet, Task
from unbraid.pairs.timeline import clock
from unbraid.training.lessons import Lesson, encode, from_labels
from unbraid.training.policies.network import Network
from unbraid.training.pretrained import tokenizer_of
from unbraid.training.recipe import Source, Supervised
from unbraid.training.supervised import supervised_step

_WORD_COSINE = -3  # The pair feature that holds the cosine of two messages' rare words.
_COSINE_SCALE = 6 * UNIT  # Spreads cosines over most of a byte.
_BLOCK = 4096  # Messages scored at once.


class _SentenceNetwork(Network):
    """Our network, told how alike two messages are by a sentence encoder and not by their words.

    On a forum nobody names whom they answer, so the meaning has to carry the link.
    """

    sentences: Sentences | None

    def features(self, stretch: Stretch) -> Features[Array]:
        features = super().features(stretch)
        if self.sentences:
            vectors = self.sentences.vectors(stretch.text.tolist())  # [message, width]
            plane = features.pairs[_WORD_COSINE]  # [message, candidate]
            for back in range(1, plane.shape[1]):
                cosines = np.vecdot(vectors[back:], vectors[:-back])
                plane[back:, back] = (_COSINE_SCALE * cosines).clip(min=0)
        return features


class InContext(PairNetwork[Context]):
    def __init__(self, recipe: Context, lexicon: Lexicon, encoder: Encoder | None) -> None:
        super().__init__(recipe, lexicon.tokenizer)
        self.policy = _SentenceNetwork(recipe.policy, lexicon.tokenizer.get_vocab_size())
        self.policy.sentences = encoder and Sentences(encoder, lexicon.tokenizer, recipe.tokens)
        self.model = Model(lexicon, self.policy)

    @classmethod
    def untrained(cls, recipe: Context, pair_set: PairSet) -> Self:
        counts = WordCounts.of(each.message.text for each in training_period(pair_set))
        name = recipe.policy.encoder
        encoder = pretrained_encoder(name, recipe.tokens) if recipe.tokens else None
        network = cls(recipe, Lexicon(tokenizer_of(name), counts), encoder)
        network.policy.start_from_pretrained()
        return network

    @classmethod
    def shaped_for(cls, recipe: Context, folder: Path, weights: dict[str, Tensor]) -> Self:
        counts = msgspec.json.decode((folder / WORDS).read_bytes(), type=WordCounts)
        encoder = blank_encoder(folder) if recipe.tokens else None
        return cls(recipe, Lexicon(saved_tokenizer(folder), counts), encoder)

    def save_parts(self, folder: Path) -> None:
        super().save_parts(folder)
        (folder / WORDS).write_bytes(msgspec.json.encode(self.model.lexicon.counts))
        if self.policy.sentences:
            self.policy.sentences.encoder.config.save_pretrained(folder)

    def course(self, pair_set: PairSet) -> Course:
        recipe, chat = self.recipe, training_period(pair_set)
        stage = Supervised(
            steps=1,
            labelled=[Source(["the training period"])],
            crop=max(256, 2 * recipe.policy.window),
            crops=recipe.batch,
            live_share=0.0,
            together_weight=recipe.together_weight,
            precision=recipe.precision,
        )
        lesson = self._lesson(chat)
        if self.policy.sentences:
            with self.autocast():  # All together, so that they are sorted by length.
                self.policy.sentences.read(lesson.stretch.text.tolist())
        step = supervised_step(self.policy, [(lesson, 1.0)], stage)
        return Course(math.ceil(len(chat) / stage.crop / stage.crops), lambda _: step)

    def _lesson(self, chat: list[Labelled]) -> Lesson:
        """The links that are known, and which of every two messages share a conversation."""
        window = self.recipe.policy.window
        links = {at: tuple(at - back for back in each.parents) for at, each in enumerate(chat)}
        links = {at: parents for at, parents in links.items() if parents} or _chains(chat)
        knows_starts = any(at in parents for at, parents in links.items())
        log = LabelledLog("", [each.message for each in chat], links, knows_starts)
        lesson = from_labels(log, self.model)
        if not len(lesson.targets):
            raise UnbraidError(f"no parent is within {window} messages; raise `policy.window`")
        threads = np.array(
            [-1 if each.conversation is None else each.conversation for each in chat]
        )
        theirs, mine = earlier(threads, window), threads[:, None]
        together = np.where((theirs >= 0) & (mine >= 0), theirs == mine, np.nan)
        return replace(lesson, together=together.astype(np.float16))

    def probabilities(
        self, task: Task, messages: Sequence[Message], first: Array, second: Array
    ) -> Array:
        """A pair that is further apart than the window gets 0."""
        stretch, reach = encode(messages, self.model), self.policy.reach
        found = np.zeros(len(first), np.float32)
        near = np.flatnonzero(second - first <= reach.window)
        near = near[np.argsort(second[near], kind="stable")]
        blocks = np.split(near, np.flatnonzero(np.diff(second[near] // _BLOCK)) + 1)
        for chosen in filter(len, blocks):
            rows = second[chosen]
            start = max(rows[0] - reach.behind, 0)
            with self.autocast():
                scores = self.policy(stretch[start : rows[-1] + 1 + reach.ahead])
            # [message, distance - 1]. Every pair's later message is taken to answer something.
            links, together = scores.links[:, 1:].softmax(dim=1), scores.together[:, 1:].sigmoid()
            band = links if task == "direct-reply" else together
            found[chosen] = band.cpu().numpy()[rows - start, rows - first[chosen] - 1]
        return found


def training_period(pair_set: PairSet) -> list[Labelled]:
    if pair_set.training_ends is None:
        raise UnbraidError(
            "the context model learns from a training period, and a random split has none; "
            "build the pairs with --split time"
        )
    early = clock(pair_set.messages) < pair_set.training_ends
    return [pair_set.chat[at] for at in np.flatnonzero(early)]


def _chains(chat: list[Labelled]) -> dict[int, tuple[int, ...]]:
    """Links for threads that have none: each message answers its thread's latest."""
    links: dict[int, tuple[int, ...]] = {}
    latest: dict[tuple[str, int], int] = {}
    for at, each in enumerate(chat):
        if each.conversation is not None:
            thread = each.message.channel, each.conversation
            links[at], latest[thread] = (latest.get(thread, at),), at
    return links
