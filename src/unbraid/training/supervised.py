"""Learning from answers, whether they are annotations, a platform's replies or a teacher's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import SupportsFloat

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from unbraid.linking.features import reachable
from unbraid.training import noise
from unbraid.training.lessons import Lesson
from unbraid.training.meaning import Meaning
from unbraid.training.optimisation import Step
from unbraid.training.policy import RULED_OUT, Policy, Scores
from unbraid.training.recipe import Supervised

DRAFT_WEIGHT = 0.5


def supervised_step(
    policy: Policy, lessons: Sequence[tuple[Lesson, float]], stage: Supervised
) -> Step:
    """A step that lowers the `loss` on crops of `lessons`."""
    meaning = Meaning(policy.settings.encoder, policy.device) if stage.meaning_weight else None

    def step(random: np.random.Generator) -> Mapping[str, SupportsFloat]:
        batch = Lesson.join(draw_crops(lessons, stage, random))
        terms = {}
        with stage.autocast(policy.device):
            scores = policy(batch.stretch)
            if meaning and scores.topics is not None:
                error = meaning.loss(scores.topics, batch.stretch.tokens)
                terms["meaning_loss"] = stage.meaning_weight * error
        terms["loss"] = loss(scores, batch, stage.conversation_weight, stage.together_weight)
        torch.autograd.backward(list(terms.values()))
        return {name: term.detach() for name, term in terms.items()}

    return step


def draw_crops(
    lessons: Sequence[tuple[Lesson, float]], stage: Supervised, random: np.random.Generator
) -> list[Lesson]:
    """One step's crops, each from one of `lessons` by their shares, with the stage's noise."""
    shares = np.array([share for _, share in lessons])
    chosen = random.choice(len(lessons), stage.crops, p=shares / shares.sum())
    return [_noisy(lessons[at][0].crop(stage.crop, random), stage, random) for at in chosen]


def _noisy(crop: Lesson, stage: Supervised, random: np.random.Generator) -> Lesson:
    stretch = noise.without_mentions(crop.stretch, random.choice(stage.mention_deletion), random)
    if random.random() < stage.live_share:
        stretch = noise.without_look_ahead(stretch)
    if random.random() < stage.pace_noise:
        stretch = noise.at_another_pace(stretch, random)
    if stage.jargon and random.random() < stage.jargon:
        stretch = noise.with_jargon(stretch, random)
    return replace(crop, stretch=stretch)


def loss(
    scores: Scores, lesson: Lesson, conversation_weight: float = 0.0, together_weight: float = 0.0
) -> Tensor:
    """The cross-entropy of the parents, plus the weighted terms for whole conversations."""
    in_crop = reachable(lesson.stretch, scores.links.shape[1] - 1)
    inside, parents, together, certain, may_start = (
        torch.as_tensor(each, device=scores.links.device)
        for each in (in_crop, lesson.parents, lesson.together, lesson.certain, lesson.may_start)
    )
    parents = parents.float() * inside
    mass = parents.sum(dim=1, keepdim=True)
    parents = parents / mass.clamp(min=1e-6) * (mass >= 0.5)  # Else it lies outside the crop.
    targets = parents.sum().clamp(min=1)
    known = inside & ~together.isnan()
    together = together.float().nan_to_num()
    right = torch.cat([parents[:, :1], parents[:, 1:] + together[:, 1:]], dim=1) > 0
    certain = certain & (mass[:, 0] >= 0.5)
    no_start = torch.zeros_like(parents)
    no_start[:, 0] = ~may_start * RULED_OUT

    def of(scores: Scores) -> Tensor:
        log_p = (scores.links + no_start).log_softmax(dim=1)
        in_conversation = (log_p + ~right * RULED_OUT).logsumexp(dim=1)
        total = -(parents * log_p).sum() - conversation_weight * (in_conversation * certain).sum()
        total = total / targets
        if scores.together is not None:
            each = binary_cross_entropy_with_logits(scores.together, together, reduction="none")
            total = total + together_weight * (each * known).sum() / known.sum().clamp(min=1)
        return total + DRAFT_WEIGHT * of(scores.draft) if scores.draft else total

    return of(scores)
