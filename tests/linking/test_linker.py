import random
from datetime import timedelta

import numpy as np
import pytest
from invented import chat
from msgspec.structs import replace

import unbraid
from unbraid import Message
from unbraid.linking import link
from unbraid.linking.scoring import ScoreStream


@pytest.fixture(scope="module")
def model():
    return unbraid.load_model("fast")


def links(rows):
    return [(row.id, row.parent_id, row.conversation_id) for row in rows]


def scores(messages, model, look_ahead=True):
    return ScoreStream(model, look_ahead).feed(messages, last=True)


def assert_forest(rows):
    seen = {}
    for row in rows:
        assert row.conversation_id == (seen[row.parent_id] if row.parent_id else row.id)
        assert 0 <= row.confidence <= 1
        seen[row.id] = row.conversation_id


def test_the_shipped_model_finds_most_of_an_easy_chat(model):
    messages, parents = chat(600)
    found = [int(row.parent_id or row.id) for row in link(messages, model)]
    assert np.mean(np.equal(found, parents)) > 0.7


@pytest.mark.parametrize("look_ahead", [True, False])
@pytest.mark.parametrize("block", [7, 100, 333])
def test_links_do_not_depend_on_where_blocks_fall(model, block, look_ahead):
    messages, _ = chat(700, seed=1)
    messages[::9] = [replace(each, kind="system") for each in messages[::9]]
    whole = list(link(messages, model, block=10_000, look_ahead=look_ahead))
    pieces = list(link(messages, model, block=block, look_ahead=look_ahead))
    assert links(pieces) == links(whole)
    assert [row.confidence for row in pieces] == pytest.approx(
        [row.confidence for row in whole], abs=2e-4
    )


@pytest.mark.parametrize("look_ahead", [True, False])
def test_nothing_beyond_the_stated_reach_changes_a_score(model, look_ahead):
    reach = model.scorer.reach
    messages, others = chat(1400, seed=2)[0], chat(1400, seed=3)[0]
    start, stop = 1000 - reach.behind, 1050 + reach.ahead * look_ahead
    expected = scores(messages, model, look_ahead)[1000:1050]
    changed = others[:start] + messages[start:stop] + others[stop:]
    np.testing.assert_allclose(scores(changed, model, look_ahead)[1000:1050], expected, atol=1e-6)
    cut = scores(messages[start:stop], model, look_ahead)[reach.behind :][:50]
    np.testing.assert_allclose(cut, expected, atol=1e-5)


def test_a_later_message_within_reach_does_change_a_score(model):
    messages, _ = chat(60)
    assert not np.allclose(scores(messages, model)[:40], scores(messages[:40], model), atol=1e-3)


def test_channels_do_not_touch(model):
    channels = [chat(size, size, f"#{size}")[0] for size in (1, 130, 2, 17, 40)]
    together = list(link([each for channel in channels for each in channel], model, block=64))
    apart = [row for channel in channels for row in link(channel, model)]
    assert links(together) == links(apart)
    assert [row.confidence for row in together] == pytest.approx(
        [row.confidence for row in apart], abs=2e-4
    )


def test_input_streams_through(model):
    source = iter(chat(5000)[0])
    next(link(source, model))
    assert len(list(source)) > 3000


ODD_CHANGES = {
    "one author": lambda each, at: replace(each, author="solo"),
    "no author": lambda each, at: replace(each, author=None),
    "no stamps": lambda each, at: replace(each, time=None),
    "some stamps": lambda each, at: replace(each, time=each.time if at % 2 else None),
    "backwards": lambda each, at: replace(each, time=each.time - timedelta(days=at)),
    "no text": lambda each, at: replace(each, text=""),
    "long text": lambda each, at: replace(each, text="ab: @c " * 15_000),
    "marks": lambda each, at: replace(each, text="@ : @: ,, \x00\x1b[2J \u202e"),
    "all system": lambda each, at: replace(each, kind="system"),
}


@pytest.mark.parametrize("count", [0, 1, 150])
@pytest.mark.parametrize("change", ODD_CHANGES.values(), ids=ODD_CHANGES)
def test_odd_chats_keep_every_message_whole(model, change, count):
    messages = [change(each, at) for at, each in enumerate(chat(count)[0])]
    rows = list(link(messages, model))
    assert [(row.id, row.text) for row in rows] == [(each.id, each.text) for each in messages]
    assert_forest(rows)


def test_a_system_line_stands_alone(model):
    messages = [Message(id="0", text="amara has joined", kind="system"), *chat(30)[0][1:]]
    rows = list(link(messages, model))
    assert [row.id for row in rows if row.conversation_id == "0"] == ["0"]


def test_a_native_reply_is_the_parent_however_far_back(model):
    messages, _ = chat(2500)
    messages[2400].reply_to, messages[2401].reply_to = "3", "2380"
    messages[2402].reply_to = "not in the export"
    rows = list(link(messages, model))
    assert [(row.parent_id, row.link_source, row.confidence) for row in rows[2400:2402]] == [
        ("3", "native", 1),
        ("2380", "native", 1),
    ]
    assert rows[2402].link_source == "model"
    assert_forest(rows)


def test_a_native_reply_is_evidence_for_its_neighbours(model):
    said = [
        ("amara", "my wifi drops every few minutes, any ideas?"),
        ("bjorn", "my printer only prints blank pages, any ideas?"),
        ("chidi", "have you tried restarting it"),
        ("chidi", "that often helps"),
    ]
    for asker in "01":
        messages = [
            Message(id=str(at), author=who, text=text) for at, (who, text) in enumerate(said)
        ]
        messages[2].reply_to = asker
        assert list(link(messages, model))[3].conversation_id == asker


@pytest.mark.parametrize("seed", range(4))
def test_threads_stay_whole_and_apart(model, seed):
    chance = random.Random(seed)
    messages, _ = chat(900, seed)
    roots = []
    for message in messages:
        if chance.random() < 0.03:
            roots.append(message.id)
            message.thread = message.id
        elif roots and chance.random() < 0.3:
            message.thread = chance.choice(roots)
    rows = list(link(messages, model))
    assert_forest(rows)
    for row in rows:
        assert row.conversation_id == row.thread if row.thread else row.conversation_id not in roots


def test_a_topic_holds_many_conversations(model):
    messages, _ = chat(300)
    topic = [replace(each, thread="Support", is_topic=True) for each in messages]
    assert links(link(topic, model)) == links(link(messages, model))


def test_ignoring_native_links_hides_them_and_keeps_them_in_the_rows(model):
    plain, _ = chat(200)
    marked = [replace(each, reply_to="0", thread="0", mentions=("amara",)) for each in plain]
    rows = list(link(marked, model, ignore_native=True))
    assert links(rows) == links(link(plain, model))
    assert [(row.text, row.reply_to, row.thread) for row in rows] == [
        (each.text, "0", "0") for each in marked
    ]
