import json
import shutil

import torch
from policy_checks import assert_keeps_the_contract, trained, untrained

from unbraid.training.policies.feed_forward import FeedForwardSettings


def test_keeps_the_contract(tiny_encoder):
    assert_keeps_the_contract(untrained(FeedForwardSettings(str(tiny_encoder), 8, width=16)))


def test_a_message_is_the_mean_of_its_words_without_padding(tiny_encoder):
    words = untrained(FeedForwardSettings(str(tiny_encoder), 8, width=16)).scorer.words
    vectors = words(torch.tensor([[20, 21, 0, 0], [0, 0, 0, 0]]))
    torch.testing.assert_close(vectors[0], words.weight[20:22].mean(dim=0))
    assert vectors[0].any() and not vectors[1].any()


def test_learns_and_is_scored_without_its_encoder(tiny_encoder, tiny_corpus, tmp_path, cli):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    policy = f'kind = "feed-forward"\nencoder = "{encoder}"\nwindow = 12\nwidth = 32'
    stage = 'kind = "supervised"\nsteps = 60\ncrop = 64\ncrops = 1\nlearning_rate = 0.02'
    model = trained(tmp_path, tiny_corpus, policy, stage)
    shutil.rmtree(encoder)
    status, output, _ = cli("eval", tiny_corpus / "dev", "--model", model, "--json")
    assert status == 0
    assert json.loads(output)["scores"]["link_f1"] > 75
