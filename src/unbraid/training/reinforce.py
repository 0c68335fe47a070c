"""REINFORCE on rewards for whole conversations (Bhukar et al. 2023, equations 1 to 4)."""

from collections.abc import Sequence
from time import perf_counter

import numpy as np
import torch

from unbraid.linking.features import reachable
from unbraid.linking.stretch import Array
from unbraid.training.lessons import Lesson
from unbraid.training.optimisation import Figures, Step
from unbraid.training.policy import RULED_OUT, Policy
from unbraid.training.recipe import Reinforce
from unbraid.training.rewards import advantages, reward_against
from unbraid.training.supervised import draw_crops, loss


def reinforce_step(
    policy: Policy, lessons: Sequence[tuple[Lesson, float]], stage: Reinforce
) -> Step:
    """A step whose episodes are crops of `lessons`, drawn by their shares."""
    return lambda random: reinforce(policy, draw_crops(lessons, stage, random), stage)


def reinforce(policy: Policy, episodes: Sequence[Lesson], stage: Reinforce) -> Figures:
    """Sample links, reward them, and accumulate the gradient that makes the best likelier."""
    started = perf_counter()
    batch = Lesson.join(episodes)
    gold, judged = _gold_distances(batch)
    with stage.autocast(policy.device):
        scores = policy(batch.stretch)
    tensor = scores.links.new_tensor

    # Equation 1: each message draws its parent by itself. One without an answer stands alone.
    no_start = np.zeros(scores.links.shape)
    no_start[:, 0] = ~batch.may_start * RULED_OUT
    log_p = (scores.links + tensor(no_start)).log_softmax(dim=1)  # [message, candidate]
    odds = log_p.detach().exp().nan_to_num(1)  # It is for `optimise` to report a divergence.
    draws = odds.multinomial(stage.trajectories, replacement=True)
    distances = draws.T.cpu().numpy() * judged  # [trajectory, message]

    # Equations 2 and 3: each trajectory's reward, less a baseline.
    rewarding = perf_counter()
    ends = np.cumsum([len(episode.stretch) for episode in episodes])[:-1]
    rewards, credits = [], []
    for drawn, right in zip(np.hsplit(distances, ends), np.split(gold, ends), strict=True):
        own = np.arange(len(right))
        reward = reward_against(own - right, stage.reward)
        earned, credit = advantages(own - drawn, reward, stage.baseline)
        rewards.append(earned)
        credits.append(credit)
    reward_seconds = perf_counter() - rewarding

    # Equation 4: log-probabilities summed over messages, and averaged over trajectories.
    advantage = tensor(np.hstack(credits) * judged)  # [trajectory, message]
    gain = (advantage * log_p.gather(1, draws).T).sum(dim=1).mean() / len(episodes)
    entropy = -(log_p.exp() * log_p).sum(dim=1) @ tensor(judged / max(judged.sum(), 1))
    anchor = loss(scores, batch, stage.conversation_weight, stage.together_weight)
    torch.autograd.backward(stage.supervised_weight * anchor - gain - stage.entropy * entropy)
    return {
        "reward": float(np.mean(rewards)),
        "entropy": entropy.item(),
        "loss": anchor.item(),
        "reward_time_share": reward_seconds / (perf_counter() - started),
    }


def _gold_distances(lesson: Lesson) -> tuple[Array, Array]:
    """[message] distances to the latest gold parent, and whether one is inside the episode."""
    parents = (lesson.parents > 0) & reachable(lesson.stretch, lesson.parents.shape[1] - 1)
    return parents.argmax(axis=1), parents.max(axis=1)
