from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace as changed
from sklearn import metrics

from unbraid import UnbraidError, pairs
from unbraid.pairs.classifier import PairModel
from unbraid.pairs.models import network_for
from unbraid.pairs.models.layers import BiLstm, States, attention_over_attention
from unbraid.pairs.recipe import MODELS, load_recipe
from unbraid.pairs.scores import PairScores, best_threshold

WORD_MODELS = ["shcnn", "gcnn-lstm", "dual-attention", "aoa"]
PAPER_MODELS = [*WORD_MODELS, "bert-spc", "bert-spc-aoa"]


@pytest.fixture
def untrained(small, replies):
    def make(name, **settings):
        torch.manual_seed(0)
        recipe = load_recipe(name, **small(name) | settings)
        return PairModel(network_for(recipe).untrained(recipe, replies), replies.task, 0.5)

    return make


def scores_of(model, pair_set):
    return model.probabilities(pair_set.messages, pair_set.test.first, pair_set.test.second)


@pytest.mark.parametrize("name", PAPER_MODELS)
def test_each_model_fits_a_small_set(name, small, replies, tmp_path):
    few = replies.capped(24, 1, 1).train
    # The same two dozen pairs, forty times an epoch.
    many = few[np.tile(np.arange(len(few)), 40)]
    tiny = replace(replies, train=many, validation=few, test=few)
    model = pairs.train(tiny, name, tmp_path / "model", **small(name) | {"epochs": 6})
    scores = pairs.evaluate(model, tiny)
    assert scores.f1 > 0.95 > scores.always_positive_f1


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_scores_as_it_did(name, small, replies, tmp_path):
    model = pairs.train(replies, name, tmp_path / "model", **small(name))
    loaded = pairs.load_model(tmp_path / "model")
    assert scores_of(loaded, replies) == pytest.approx(scores_of(model, replies), abs=1e-5)
    found = replies.validation
    found = model.probabilities(replies.messages, found.first, found.second)
    assert loaded.threshold == pytest.approx(best_threshold(found, replies.validation.label))


@pytest.mark.parametrize("name", [*PAPER_MODELS, "cosine"])
def test_padding_never_changes_a_score(name, untrained, replies):
    texts = ["", "wifi", "boot disk ?", "[SEP] [PAD]", "sound mixer " * 30, "x" * 10**6]
    chat = [changed(each, text=text) for each, text in zip(replies.messages, texts, strict=False)]
    first, second = np.indices((len(chat), len(chat))).reshape(2, -1)
    together = untrained(name).probabilities(chat, first, second)
    model = untrained(name)
    alone = [model.probabilities(chat, first[[at]], second[[at]])[0] for at in range(len(first))]
    assert np.isfinite(together).all() and together.std() > 1e-5
    assert together == pytest.approx(alone, abs=2e-6)


@pytest.mark.parametrize("name", WORD_MODELS)
def test_independent_encoders_each_read_one_message(name, untrained, replies):
    shared, independent = (untrained(name, independent=each) for each in (False, True))
    assert (len(shared.network.encoders), len(independent.network.encoders)) == (1, 2)
    independent.network.course(replies).step_at(0)(None)
    first, second = (next(each.parameters()).grad for each in independent.network.encoders)
    assert first.any() and second.any() and not torch.equal(first, second)


def test_shcnn_is_symmetric_in_text_and_reads_time_and_speaker(untrained, replies):
    model, (one, other) = untrained("shcnn"), replies.messages[:2]

    def score(first, second):
        return model.rank(first, [second])[0]

    usual = score(one, other)
    assert score(changed(one, text=other.text), changed(other, text=one.text)) == usual
    assert score(one, changed(other, author=one.author)) != usual
    assert score(one, changed(other, time=replies.messages[99].time)) != usual


def test_a_step_follows_equation_5(untrained, replies):
    few = replies.capped(8, 1, 1)
    network = untrained("gcnn-lstm", dropout=0.0, l2=0.5).network
    weights = [each for each in network.parameters() if each.requires_grad]
    p = network(network.batch_of(few.messages, few.train.first, few.train.second)).sigmoid()
    y = torch.tensor(few.train.label).float()
    loss = -(y * p.log() + (1 - y) * (1 - p).log()).sum()
    loss = loss + 0.5 * sum(each.square().sum() for each in weights)
    network.course(few).step_at(0)(None)
    for each, expected in zip(weights, torch.autograd.grad(loss / 8, weights), strict=True):
        torch.testing.assert_close(each.grad, expected)


def padded(lengths, width):
    real = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    return States(torch.randn(*real.shape, width) * real[..., None], real)


def test_attention_follows_the_equations():
    torch.manual_seed(0)
    first, second = padded([2, 5], 3), padded([3, 4], 3)
    h1, h2 = first.values[0, :2].numpy(), second.values[0, :3].numpy()
    e = np.exp(h1 @ h2.T)
    alpha, beta = e / e.sum(axis=0), e / e.sum(axis=1, keepdims=True)
    expected = h1.T @ alpha @ beta.mean(axis=0)
    assert attention_over_attention(first, second)[0].numpy() == pytest.approx(expected, abs=1e-5)
    e = np.exp(h1 @ h2.sum(axis=0))
    assert first.attended(second.total())[0].numpy() == pytest.approx(e @ h1 / e.sum(), abs=1e-5)


def test_the_bilstm_is_pytorchs():
    ours, theirs = BiLstm(3, 4), torch.nn.LSTM(3, 4, bidirectional=True)
    backwards = {f"{key}_reverse": each for key, each in ours.backwards.state_dict().items()}
    theirs.load_state_dict(ours.forwards.state_dict() | backwards)
    states = padded([2, 5], 3)
    torch.testing.assert_close(ours(states).values[0, :2], theirs(states.values[0, :2])[0])


@pytest.mark.parametrize("name", PAPER_MODELS)
def test_the_recipes_state_the_defaults(name):
    assert load_recipe(Path(__file__).parents[2] / f"recipes/pairs/{name}.toml") == load_recipe(
        name
    )


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("lstm", {}, "neither a model nor a recipe"),
        ("bert-spc", {"independent": True}, "unknown field `independent`"),
        ("aoa", {"epochs": 0}, "epochs"),
    ],
)
def test_a_bad_recipe_says_why(name, settings, cause):
    with pytest.raises(UnbraidError, match=cause):
        load_recipe(name, **settings)


def test_an_interrupted_run_ends_as_a_whole_one(small, replies, tmp_path, monkeypatch):
    settings = small("aoa") | {"epochs": 3}
    whole = pairs.train(replies, "aoa", tmp_path / "whole", **settings)
    checks, usual = [], PairModel.probabilities

    def stop_once(*arguments):
        checks.append(1)
        if len(checks) == 2:
            raise KeyboardInterrupt
        return usual(*arguments)

    monkeypatch.setattr(PairModel, "probabilities", stop_once)
    with pytest.raises(KeyboardInterrupt):
        pairs.train(replies, "aoa", tmp_path / "resumed", **settings)
    assert not (tmp_path / "resumed").exists()
    resumed = pairs.train(replies, "aoa", tmp_path / "resumed", **settings)
    assert len(checks) == 4
    assert np.array_equal(scores_of(resumed, replies), scores_of(whole, replies))


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans()), min_size=1, max_size=12))
def test_the_threshold_is_the_best_and_the_scores_are_sklearns(cases):
    found, labels = map(np.array, zip((5, True), *cases, strict=True))
    found = found / 10
    scores = PairScores.of(found, labels, best_threshold(found, labels))
    said = found >= scores.threshold
    f1s = [2 * (labels & (found >= t)).sum() / (labels.sum() + (found >= t).sum()) for t in found]
    assert scores.f1 == pytest.approx(max(f1s))
    assert scores.accuracy == pytest.approx(np.mean(said == labels))
    assert scores.always_positive_f1 == pytest.approx(metrics.f1_score(labels, found > 0))
