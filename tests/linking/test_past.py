import random

import pytest
from invented import chat

import unbraid
from unbraid.linking import link, past


@pytest.mark.parametrize("held", [1, 37])
def test_native_links_are_the_same_once_the_past_has_moved_to_disk(monkeypatch, held):
    chance = random.Random(held)
    messages, _ = chat(500)
    for at, message in enumerate(messages[1:], 1):
        if chance.random() < 0.2:
            message.reply_to = str(chance.randrange(at + 5))
        if chance.random() < 0.3:
            message.thread = str(chance.randrange(0, at, 7))
    in_memory = list(link(messages, unbraid.load_model()))
    monkeypatch.setattr(past, "HELD", held)
    assert list(link(messages, unbraid.load_model())) == in_memory
