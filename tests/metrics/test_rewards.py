import subprocess
import sys
from math import log, log2
from statistics import harmonic_mean, mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, mutual_info_score

from unbraid.metrics import adjusted_rand, rewards, scaled_vi, thread_fbcubed

PAPER_GOLD = [0, 0, 0, 1, 4, 4, 4]
PAPER_PREDICTIONS = [[0, 0, 0, 1, 4, 4, 5], [0, 0, 0, 0, 4, 4, 5]]


@st.composite
def episodes(draw):
    """Some trajectories and their gold. Near parents make deep trees, far ones bushy trees."""
    messages, reach = draw(st.integers(1, 24)), draw(st.sampled_from([1, 2, 4, 24]))
    forest = st.tuples(*(st.integers(max(i - reach, 0), i) for i in range(messages)))
    return draw(st.lists(forest, min_size=1, max_size=3)), draw(forest)


def path_up(parents, message):
    return (
        [message] if parents[message] == message else [message, *path_up(parents, parents[message])]
    )


def threads(parents):
    answered = {parent for child, parent in enumerate(parents) if parent != child}
    return [set(path_up(parents, leaf)) for leaf in range(len(parents)) if leaf not in answered]


def fbcubed_by_definition(predicted, gold, average):
    def side(own, other):
        scores = []
        for i in range(len(gold)):
            pairs = [
                [sum({i, j} <= thread for thread in listed) for listed in (own, other)]
                for j in range(len(gold))
            ]
            pairs = [(min(mine, theirs), mine) for mine, theirs in pairs if mine]
            if average == "micro":
                scores.append(sum(both for both, _ in pairs) / sum(mine for _, mine in pairs))
            else:
                scores.append(mean(both / mine for both, mine in pairs))
        return mean(scores)

    guess, truth = threads(predicted), threads(gold)
    return harmonic_mean([side(guess, truth), side(truth, guess)])


def labels(parents):
    return [path_up(parents, message)[-1] for message in range(len(parents))]


@pytest.mark.parametrize(
    ("average", "expected"), [("micro", [93.36, 87.50]), ("macro", [93.91, 88.69])]
)
def test_the_papers_example(average, expected):
    scores = [thread_fbcubed(guess, PAPER_GOLD, average=average) for guess in PAPER_PREDICTIONS]
    assert [round(100 * score, 2) for score in scores] == expected
    assert all(type(score) is float for score in scores)


@pytest.mark.parametrize("average", ["micro", "macro"])
@given(episodes())
def test_thread_fbcubed_follows_its_definition(average, episode):
    trajectories, gold = episode
    expected = [fbcubed_by_definition(guess, gold, average) for guess in trajectories]
    scores = thread_fbcubed(trajectories, gold, average)
    assert scores == pytest.approx(expected)
    assert [score == pytest.approx(1) for score in scores] == [t == gold for t in trajectories]


@given(episodes())
def test_ari_and_vi_agree_with_scikit_learn(episode):
    trajectories, gold = episode
    truth, guesses = labels(gold), list(map(labels, trajectories))
    assert adjusted_rand(trajectories, gold) == pytest.approx(
        [adjusted_rand_score(truth, guess) for guess in guesses]
    )
    information = mutual_info_score  # That of a labelling with itself is its entropy.
    nats = [
        information(truth, truth) + information(g, g) - 2 * information(truth, g) for g in guesses
    ]
    assert scaled_vi(trajectories, gold) == pytest.approx(
        [1 - distance / log(2) / max(log2(len(gold)), 1) for distance in nats]
    )


@pytest.mark.parametrize("reward", [thread_fbcubed, adjusted_rand, scaled_vi])
def test_a_batch_of_many_blocks_scores_as_its_rows_do(reward, monkeypatch):
    monkeypatch.setattr(rewards, "BLOCK", 200)
    distances = np.random.default_rng(0).integers(0, 4, (12, 60))
    gold, *trajectories = np.maximum(np.arange(60) - distances, 0).astype(np.uint8)
    assert reward(trajectories, gold) == pytest.approx([reward(t, gold) for t in trajectories])


def test_a_long_chain_against_a_star():
    n = 100_000
    chain, star = np.maximum(np.arange(n) - 1, 0), np.zeros(n, int)
    # The root shares a thread with everyone in both; any other message, with the root and itself.
    precision, recall = (1 + (n - 1) * 2 / n) / n, (n / (2 * n - 2) + n - 1) / n
    assert thread_fbcubed(chain, star) == pytest.approx(harmonic_mean([precision, recall]))


@pytest.mark.parametrize(
    ("predicted", "gold", "cause"),
    [
        ([0, 0], [0, 0, 1], "shape"),
        ([0, 0], [[0, 0]], "shape"),
        ([1, 1], [0, 0], "earlier"),
        ([0, 0], [0, -1], "earlier"),
        ([0, 0.5], [0, 0], "earlier"),
        ([], [], "at least one"),
    ],
)
def test_parents_that_make_no_forest_are_refused(predicted, gold, cause):
    with pytest.raises(ValueError, match=cause):
        thread_fbcubed(predicted, gold)


def test_an_unknown_average_is_refused():
    with pytest.raises(ValueError, match="'micro' or 'macro'"):
        thread_fbcubed([0], [0], average="weighted")


def test_the_package_alone_reaches_the_metric_without_scipy():
    script = "import sys, unbraid; print(unbraid.metrics.thread_fbcubed([0], [0]), *sys.modules)"
    score, *modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert score == "1.0"
    assert "scipy" not in modules
