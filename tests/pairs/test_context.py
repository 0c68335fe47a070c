import numpy as np
import pytest
from msgspec.structs import replace

from unbraid import UnbraidError, pairs


def scores_of(model, chat, pair_set):
    return model.probabilities(chat, pair_set.test.first, pair_set.test.second)


@pytest.mark.parametrize(
    ("task", "hidden"), [("direct-reply", {}), ("same-thread", {"reply_to": None})]
)
def test_it_learns_from_replies_or_from_threads_alone(task, hidden, export, small, tmp_path):
    built = pairs.build([replace(each, **hidden) for each in export(1000)], task)
    settings = small("context") | {"epochs": 15, "learning_rate": 1e-2}
    scores = pairs.evaluate(pairs.train(built, "context", tmp_path / "model", **settings), built)
    assert scores.f1 > 0.6 > scores.always_positive_f1


def test_nothing_after_the_training_period_is_learned_from(export, small, tmp_path):
    chat = export()
    altered = chat[:288] + [replace(each, text="toner", author="zed") for each in chat[288:]]
    for at in range(290, len(chat)):
        altered[at].reply_to, altered[at].thread = str(at - 2), str(at % 2)
    one, other = (
        pairs.train(pairs.build(each), "context", tmp_path / name, **small("context")).network
        for name, each in (("one", chat), ("other", altered))
    )
    assert all(a.equal(b) for a, b in zip(one.parameters(), other.parameters(), strict=True))


def test_it_sees_no_native_link_and_nothing_past_its_window(export, replies, small, tmp_path):
    model = pairs.train(replies, "context", tmp_path / "model", **small("context"), tokens=0)
    found = scores_of(model, replies.messages, replies)
    assert np.array_equal(found, scores_of(model, export(), replies))
    assert np.array_equal(found == 0, replies.test.second - replies.test.first > 20)
    with pytest.raises(UnbraidError, match="needs the whole chat"):
        model.rank(replies.messages[0], replies.messages[1:3])


def test_a_random_split_is_refused(export, small, tmp_path):
    built = pairs.build(export(), split="random")
    with pytest.raises(UnbraidError, match="--split time"):
        pairs.train(built, "context", tmp_path / "model", **small("context"))
