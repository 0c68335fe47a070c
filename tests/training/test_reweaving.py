import numpy as np
from invented import chat

import unbraid
from unbraid.evaluation import LabelledLog
from unbraid.training.lessons import encode
from unbraid.training.reweaving import Reweaving, rewoven


def test_rewoven_channels_keep_their_links_and_mentions_but_are_quiet():
    messages, parents = chat(400)
    log = LabelledLog("busy", messages, {at: (parent,) for at, parent in enumerate(parents)})
    pairs = {(messages[parent].text, messages[at].text) for at, parent in enumerate(parents)}
    channels = rewoven([log], Reweaving(1500))
    assert len(channels) == 3
    for channel in channels:
        stretch = encode(channel.messages, unbraid.load_model("fast"))
        addressed = []
        for child, (parent,) in channel.parents.items():
            assert parent <= child
            assert (channel.messages[parent].text, channel.messages[child].text) in pairs
            if ":" in channel.messages[child].text:
                addressed.append(stretch.mentions[child, 0] == stretch.author[parent])
        assert np.mean(addressed) > 0.7  # Ten nicks are shared by many conversations.
        assert np.diff(stretch.minute).min() >= 0
        assert np.diff(stretch.minute).max() > 10


def test_an_enciphered_channel_keeps_its_mentions_and_no_english():
    messages, parents = chat(400)
    log = LabelledLog("busy", messages, {at: (parent,) for at, parent in enumerate(parents)})
    for channel in rewoven([log], Reweaving(3000, foreign_share=1)):
        assert not any(
            letter.isalpha() and letter.isascii()
            for each in channel.messages
            for letter in each.text
        )
        stretch = encode(channel.messages, unbraid.load_model("fast"))
        addressed = [":" in each.text for each in channel.messages]
        assert (stretch.mentions[addressed, 0] > 0).mean() > 0.8
