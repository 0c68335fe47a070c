from itertools import product

import numpy as np
import pytest
import torch
from invented import chat

import unbraid
from unbraid import Message
from unbraid.evaluation import LabelledLog
from unbraid.training import Scores, noise, teaching
from unbraid.training.lessons import encode, from_labels
from unbraid.training.supervised import loss


@pytest.fixture(scope="module")
def model():
    return unbraid.load_model("fast")


def test_labels_become_distances_that_skip_system_lines(model):
    messages = [Message(id=str(at), kind="system" if at == 2 else "message") for at in range(5)]
    lesson = from_labels(
        LabelledLog("log", messages, {1: (1,), 2: (2,), 3: (3,), 4: (1, 3)}), model
    )
    assert lesson.parents[:, :3].tolist() == [[0, 0, 0], [1, 0, 0], [1, 0, 0], [0, 0.5, 0.5]]
    np.testing.assert_equal(lesson.together[3, :4], [1, 1, 1, np.nan])


def test_a_platform_reply_is_hidden_and_says_nothing_about_starts(model):
    messages = [Message(id="a"), Message(id="b"), Message(id="c", reply_to="a")]
    lesson = from_labels(LabelledLog.from_native(messages), model)
    assert not lesson.stretch.known.any()
    links = torch.full(lesson.parents.shape, -1e4)
    links[2, :3] = torch.tensor([9.0, 0.0, 0.0])
    assert loss(Scores(links), lesson).item() == pytest.approx(np.log(2))


def test_same_conversation_equals_enumeration():
    weights = np.tril(np.random.default_rng(0).random((6, 6)))
    parents = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    expected = np.zeros((6, 6))
    for distances in product(*(range(at + 1) for at in range(6))):
        roots = []
        for at, distance in enumerate(distances):
            roots.append(roots[at - distance] if distance else at)
        for at, back in zip(*np.tril_indices(6), strict=True):
            expected[at, back] += parents[range(6), distances].prod() * (
                roots[at] == roots[at - back]
            )
    np.testing.assert_allclose(teaching.same_conversation(parents), expected, atol=1e-6)


def test_same_conversation_follows_certain_links_through_a_long_chat():
    _, links = chat(900)
    parents, roots = np.zeros((900, 61), np.float32), []
    for at, parent in enumerate(links):
        parents[at, at - parent] = 1
        roots.append(roots[parent] if parent < at else at)
    together = teaching.same_conversation(parents)
    for back in (1, 5, 20):
        np.testing.assert_equal(together[back:, back], np.equal(roots[back:], roots[:-back]))


def test_deleting_mentions_gives_the_text_as_if_typed_without_them(model):
    def stretch(text):
        return encode([Message(author="amara", text="hi"), Message(author="bo", text=text)], model)

    deleted = noise.without_mentions(stretch("amara: try it again?"), 1, np.random.default_rng(0))
    for column in ("tokens", "terms", "cues", "mentions"):
        np.testing.assert_equal(getattr(deleted, column), getattr(stretch("try it again?"), column))


def test_an_unmarked_message_after_a_long_silence_can_count_as_a_start(model):
    texts = ["hello", "soon after", "next day", "by the button", "ann: by name"]
    messages = [
        Message(
            id=str(at), channel="c", author="bob" if at else "ann", text=text, clock=hour * 3600
        )
        for at, (text, hour) in enumerate(zip(texts, [0, 1, 25, 50, 75], strict=True))
    ]
    messages[3].reply_to = "1"
    lesson = from_labels(LabelledLog.from_native(messages), model, start_minutes=600)
    assert np.argwhere(lesson.parents).tolist() == [[2, 0], [3, 2]]
    assert lesson.may_start.tolist() == [False, False, True, False, False]
