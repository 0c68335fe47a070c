from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from policy_checks import lesson_for, trained, untrained

from unbraid import UnbraidError
from unbraid.metrics import thread_fbcubed
from unbraid.metrics.rewards import exact_f1
from unbraid.training import Scores
from unbraid.training.optimisation import read_log
from unbraid.training.policies.feed_forward import FeedForwardSettings
from unbraid.training.recipe import Reinforce, Source
from unbraid.training.reinforce import reinforce
from unbraid.training.rewards import advantages, reward_against

MESSAGES, WINDOW = 5, 3


class Table:
    """A policy whose parameters are its logits."""

    device = torch.device("cpu")

    def __init__(self, messages):
        torch.manual_seed(0)
        self.logits = torch.randn(messages, WINDOW + 1, requires_grad=True)

    def __call__(self, stretch):
        too_far = torch.as_tensor(np.arange(WINDOW + 1) > stretch.position[:, None])
        return Scores(self.logits.repeat(len(stretch) // len(self.logits), 1) - 1e4 * too_far)


def stage(**settings):
    return Reinforce(steps=1, labelled=[Source(["unread"])], **settings)


@pytest.fixture
def episode(tiny_encoder):
    model = untrained(FeedForwardSettings(str(tiny_encoder), WINDOW, width=4))
    lesson = lesson_for(model, MESSAGES)
    lesson.parents[:] = np.eye(WINDOW + 1)[[0, 1, 0, 2, 3]]
    return lesson


@pytest.mark.parametrize("baseline", ["mean", "leave-one-out", "swap"])
def test_the_gradient_is_that_of_the_expected_reward_and_the_mean_entropy(episode, baseline):
    policy, own = Table(MESSAGES), np.arange(MESSAGES)
    every_way = np.array(list(product(*(range(min(at, WINDOW) + 1) for at in own))))
    rewards = torch.tensor(thread_fbcubed(own - every_way, [0, 0, 2, 1, 1]))
    choice = torch.distributions.Categorical(logits=policy(episode.stretch).links)
    expected = choice.log_prob(torch.tensor(every_way)).sum(dim=1).exp().double() @ rewards
    (exact,) = torch.autograd.grad(expected + 0.1 * choice.entropy().mean(), policy.logits)

    figures = reinforce(policy, [episode] * 2, stage(baseline=baseline, trajectories=20_000))
    torch.testing.assert_close(-policy.logits.grad, exact, atol=6e-4, rtol=0)
    assert exact.abs().max() > 0.01
    assert figures["reward"] == pytest.approx(expected.item(), abs=2e-3)
    assert figures["entropy"] == pytest.approx(choice.entropy().mean().item())


def test_a_message_without_an_answer_in_the_episode_gets_no_gradient(episode):
    episode.parents[3] = 0
    episode.parents[1] = [0, 0, 1, 0]  # Before the episode's first message.
    policy = Table(MESSAGES)
    reinforce(policy, [episode], stage(trajectories=50, supervised_weight=1.0))
    assert policy.logits.grad.any(dim=1).tolist() == [False, False, True, False, True]


def test_replies_alone_teach_nothing_about_starts(episode):
    episode.parents[[0, 2]] = 0
    episode.may_start[:] = False
    policy = Table(MESSAGES)
    reinforce(policy, [episode], stage(trajectories=50))
    assert policy.logits.grad[:, 1:].any() and not policy.logits.grad[:, 0].any()


def test_the_anchor_is_the_cross_entropy(episode):
    def gradient(weight):
        policy = Table(MESSAGES)
        reinforce(policy, [episode], stage(supervised_weight=weight, conversation_weight=0))
        return policy.logits.grad

    errors = Table(MESSAGES)(episode.stretch).links.softmax(dim=1) - torch.tensor(episode.parents)
    torch.testing.assert_close(gradient(2.0) - gradient(0.0), 2 * errors / MESSAGES)


def test_each_baseline_by_hand():
    drawn = np.array([[0, 0, 1], [0, 1, 1], [0, 1, 2]])

    def credit(baseline):
        return advantages(drawn, lambda parents: parents @ [0.0, 3, 6], baseline)[1].tolist()

    assert credit("mean") == [[-4] * 3, [-1] * 3, [5] * 3]  # The rewards are 6, 9 and 15.
    assert credit("leave-one-out") == [[-6] * 3, [-1.5] * 3, [7.5] * 3]
    assert credit("swap") == [[0, -3, -3], [0, 1.5, -3], [0, 1.5, 6]]


def test_trajectories_that_agree_earn_no_credit():
    gold = np.array([0, 0, 1])
    rewards, credit = advantages(np.array([gold, gold]), reward_against(gold, "ari"), "swap")
    assert rewards.tolist() == [1, 1] and not credit.any()


FORESTS = st.tuples(*(st.integers(0, at) for at in range(8)))


@given(FORESTS, FORESTS)
def test_exact_f1_compares_sets_of_conversations(predicted, gold):
    def conversations(parents):
        sets = []
        for child, parent in enumerate(parents):
            sets.append(set() if parent == child else sets[parent])
            sets[child].add(child)
        return {frozenset(each) for each in sets if len(each) > 1}

    guess, truth = conversations(predicted), conversations(gold)
    expected = 2 * len(guess & truth) / max(len(guess) + len(truth), 1)
    assert exact_f1(np.array([predicted]), np.array(gold)) == pytest.approx([expected])


def test_rewards_mix_by_weight():
    reward = reward_against(np.array([0, 0, 0, 1, 4, 4, 4]), {"tl_fbc_micro": 3, "ari": 1})
    assert reward(np.array([[0, 0, 0, 0, 4, 4, 5]])) == pytest.approx([0.90625], abs=1e-4)


@pytest.mark.parametrize("settings", ["", 'baseline = "swap"\nreward = "vi"'])
def test_reward_rises_from_an_untrained_policy(tiny_encoder, tiny_corpus, tmp_path, settings):
    policy = f'kind = "feed-forward"\nencoder = "{tiny_encoder}"\nwindow = 10\nwidth = 32'
    schedule = "steps = 80\nreport_every = 10\ncrop = 24\nlearning_rate = 0.01"
    trained(tmp_path, tiny_corpus, policy, f'kind = "reinforce"\n{schedule}\n{settings}')
    (work,) = (tmp_path / "model.work").iterdir()
    first, *_, last = read_log(work)
    assert last["reward"] > first["reward"] + 0.2
    assert last["entropy"] < first["entropy"]
    assert last["dev_exact_f1"] > first["dev_exact_f1"]
    assert (work / "curves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ('reward = "bleu"', r"'bleu' - at `\$\.stages\[0\]\.reward`"),
        ("reward = { ari = 1, bleu = 1 }", r"'bleu' - at .*\$\.stages\[0\]\.reward"),
        ("reward = {}", r"stages\[0\]\.reward"),
        ("trajectories = 1", r"stages\[0\]\.trajectories"),
        ("entropy_weight = 0.1", r"`entropy_weight` - at `\$\.stages\[0\]`"),
    ],
)
def test_a_bad_stage_is_refused_before_training(tiny_corpus, tmp_path, line, place):
    with pytest.raises(UnbraidError, match=rf"recipe\.toml: .*{place}"):
        trained(tmp_path, tiny_corpus, 'kind = "network"', f'kind = "reinforce"\nsteps = 1\n{line}')
    assert not (tmp_path / "model.work").exists()
