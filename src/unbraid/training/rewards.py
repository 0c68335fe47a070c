"""What a way of linking an episode is worth, and which of its links deserve the credit."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal

import numpy as np

from unbraid.linking.stretch import Array
from unbraid.metrics import adjusted_rand, scaled_vi, thread_fbcubed
from unbraid.metrics.rewards import exact_f1

RewardName = Literal["tl_fbc_micro", "tl_fbc_macro", "ari", "vi", "exact_f1"]
Baseline = Literal["mean", "leave-one-out", "swap"]
Reward = Callable[[Array], Array]
"""Parent indexes [trajectory, message] to [trajectory] rewards, of which 1 is the best."""


_METRICS: dict[RewardName, Callable[[Array, Array], Any]] = {
    "tl_fbc_micro": partial(thread_fbcubed, average="micro"),
    "tl_fbc_macro": partial(thread_fbcubed, average="macro"),
    "ari": adjusted_rand,
    "vi": scaled_vi,
    "exact_f1": exact_f1,
}


def reward_against(gold: Array, metrics: RewardName | Mapping[RewardName, float]) -> Reward:
    """One metric, or the weighted mean of several. `gold` holds [message] parent indexes."""
    weights = {metrics: 1.0} if isinstance(metrics, str) else metrics

    def reward(predicted: Array) -> Array:
        each = [_METRICS[name](predicted, gold) for name in weights]
        return np.average(each, axis=0, weights=list(weights.values()))

    return reward


def advantages(drawn: Array, reward: Reward, baseline: Baseline) -> tuple[Array, Array]:
    """The rewards of the parent indexes `drawn` [trajectory, message], and for each of those
    links the factor on the gradient of its log-probability.
    """
    rewards = reward(drawn)
    if baseline == "swap":
        return rewards, _gain_over_swap(drawn, rewards, reward)
    expected = (
        rewards.mean() if baseline == "mean" else (rewards.sum() - rewards) / (len(drawn) - 1)
    )
    return rewards, np.broadcast_to((rewards - expected)[:, None], drawn.shape)


def _gain_over_swap(drawn: Array, rewards: Array, reward: Reward) -> Array:
    """Per-message credit: the reward lost when one link alone is taken from another trajectory.

    Both links are draws from the policy, so each is an unbiased baseline for the other, and they
    share the one comparison. Where the two agree there is nothing to score.
    """
    others = np.roll(drawn, 1, axis=0)
    trajectory, message = np.nonzero(drawn != others)
    gain = np.zeros(drawn.shape)
    if len(message):
        swapped = drawn[trajectory]  # [swap, message]
        swapped[np.arange(len(message)), message] = others[trajectory, message]
        gain[trajectory, message] = rewards[trajectory] - reward(swapped)
    return (gain - np.roll(gain, -1, axis=0)) / 2
