import json
import shutil
from pathlib import Path

import pytest
import torch
from invented import chat
from policy_checks import assert_keeps_the_contract, lesson_for, trained, untrained
from transformers import AutoModel, AutoTokenizer, DistilBertConfig, DistilBertModel

import unbraid
from unbraid.linking.linker import score
from unbraid.training.policies.pieces import in_pieces
from unbraid.training.policies.structural_bert import StructuralBertSettings
from unbraid.training.policies.structural_bert.reader import PairReader
from unbraid.training.policies.structural_bert.structure import (
    MentionGraph,
    SpeakerAttention,
    SynLstm,
)
from unbraid.training.recipe import load_recipe
from unbraid.training.storage import save_model

PAIRS = [("wifi driver?", "grub"), ("", ""), ("mute " * 30, "cups toner"), ("boot", "disk mount")]


def small(encoder, **settings):
    return untrained(StructuralBertSettings(str(encoder), 6, 16, lstm_width=4, **settings))


@pytest.mark.parametrize("pair_features", [True, False])
def test_keeps_the_contract(tiny_encoder, pair_features):
    assert_keeps_the_contract(small(tiny_encoder, pair_features=pair_features))


def test_pairs_are_read_as_transformers_reads_each_alone(tiny_encoder):
    vectors = PairReader.pretrained(str(tiny_encoder), {})(PAIRS, length=16, piece=3)
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder)
    encoder = AutoModel.from_pretrained(tiny_encoder)
    for vector, pair in zip(vectors, PAIRS, strict=True):
        inputs = tokenizer([pair], truncation=True, max_length=16, return_tensors="pt")
        torch.testing.assert_close(vector, encoder(**inputs).last_hidden_state[0, 0])


def test_attention_stays_with_the_speaker():
    authors = torch.tensor([[1, 2, 1, 3]])
    pairs = torch.randn(1, 4, 8, requires_grad=True)
    SpeakerAttention(8, 2)(pairs, authors[:, :, None] == authors[:, None])[0, 0].sum().backward()
    assert pairs.grad[0].any(dim=1).tolist() == [True, False, True, False]


def test_the_graph_averages_each_relation_under_its_own_weights():
    graph, nodes = MentionGraph(5), torch.randn(4, 5)
    mentions = torch.zeros(1, 4, 4, dtype=torch.bool)
    mentions[0, 0, 1] = mentions[0, 0, 2] = mentions[0, 3, 0] = True
    own, outgoing, incoming = graph.weights.weight.chunk(3, dim=1)
    expected = own @ nodes[0] + outgoing @ (nodes[1] + nodes[2]) / 2 + incoming @ nodes[3]
    expected = (expected + graph.weights.bias).relu()
    torch.testing.assert_close(graph(nodes[None], mentions)[0, 0], expected)


@pytest.mark.parametrize("heard", ["text", "graph"])
@torch.no_grad()
def test_a_syn_lstm_with_one_input_silenced_is_an_lstm_of_the_other(heard):
    ours, theirs = SynLstm(5, 3), torch.nn.LSTM(5, 3, batch_first=True)
    inputs = {"text": torch.randn(2, 6, 5), "graph": torch.randn(2, 6, 5)}
    layer, silent = (ours.from_text, ours.from_graph)[:: 1 if heard == "text" else -1]
    own, other = ([2, 3], [4, 5])[:: 1 if heard == "text" else -1]
    silent.weight.zero_(), silent.bias.zero_()
    recurrent = ours.from_state.weight.view(6, 3, 3)
    recurrent[other] = 0
    order = [2, 0, 3, 1]  # PyTorch's gates are input, forget, candidate, output.
    theirs.weight_ih_l0.copy_(layer.weight.view(4, 3, 5)[order].flatten(0, 1))
    theirs.bias_ih_l0.copy_(layer.bias.view(4, 3)[order].flatten())
    theirs.weight_hh_l0.copy_(recurrent[[0, 1, *own]][order].flatten(0, 1))
    theirs.bias_hh_l0.zero_()
    present = torch.ones(2, 6, dtype=torch.bool)
    torch.testing.assert_close(ours(**inputs, present=present), theirs(inputs[heard])[0])


def test_pieces_give_the_gradient_of_the_dropout_that_was_sampled():
    rows = torch.ones(50, 4, requires_grad=True)
    dropped = in_pieces(torch.nn.Dropout(0.5), 7, rows)
    dropped.sum().backward()
    assert torch.equal(rows.grad, dropped)


def test_a_long_episode_keeps_few_activations(tiny_encoder):
    def kept_bytes(piece):
        model, sizes = small(tiny_encoder, piece=piece), []
        with torch.autograd.graph.saved_tensors_hooks(lambda x: sizes.append(x.nbytes), id):
            model.scorer.train()(lesson_for(model, 200).stretch)
        return sum(sizes)

    assert kept_bytes(piece=64) < kept_bytes(piece=10_000) / 50


def test_a_folder_needs_no_encoder_and_gives_the_same_scores(tiny_encoder, tmp_path):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    sizes = {"dim": 16, "hidden_dim": 16, "n_heads": 2, "n_layers": 2, "initializer_range": 0.3}
    DistilBertModel(DistilBertConfig(vocab_size=200, **sizes)).save_pretrained(encoder)
    model, messages = small(encoder, encoder_config={"n_layers": 1}), chat(30)[0]
    save_model(tmp_path / "model", model.scorer, model.lexicon, [])
    shutil.rmtree(encoder)
    loaded = unbraid.load_model(tmp_path / "model")
    assert len(loaded.scorer.reader.encoder.transformer.layer) == 1
    before, after = (score(messages, each) for each in (model, loaded))
    assert after == pytest.approx(before, abs=2e-3)


def test_code_that_a_configuration_names_is_not_run(tiny_encoder, tmp_path):
    (tmp_path / "custom.py").write_text("raise SystemExit('imported')")
    configuration = PairReader.pretrained(str(tiny_encoder), {}).configuration()
    configuration |= {"auto_map": {"AutoModel": "custom.Model"}, "name_or_path": str(tmp_path)}
    encoder = PairReader.blank(configuration | {"attn_implementation": "sdpa"}).encoder
    assert (type(encoder).__name__, encoder.config._attn_implementation) == ("BertModel", "eager")


def test_an_unknown_change_to_the_encoder_is_refused(tiny_encoder):
    with pytest.raises(unbraid.UnbraidError, match="no setting `layers`"):
        small(tiny_encoder, encoder_config={"layers": 1})


def test_trains_through_both_stages_and_splits(tiny_encoder, tiny_corpus, tmp_path, cli):
    policy = f'kind = "structural-bert"\nencoder = "{tiny_encoder}"\nwindow = 8\nlength = 16\n'
    size = "crop = 24\ncrops = 1\n"
    model = trained(
        tmp_path,
        tiny_corpus,
        policy + "lstm_width = 8\nencoder_config.num_hidden_layers = 1",
        size + 'kind = "supervised"\nsteps = 40\nlearning_rate = 0.02',
        size + 'kind = "reinforce"\nsteps = 2\nprecision = "bfloat16"',
    )
    _, output, _ = cli("split", tiny_corpus / "dev/c.ascii.txt", "--model", model)
    rows = [json.loads(line) for line in output.splitlines()]
    found = [(row["parent_id"] or row["id"]).rpartition(":")[2] for row in rows]
    assert sum(int(a) == b for a, b in zip(found, chat(300, 2)[1], strict=True)) > 180


def test_the_papers_recipe_has_the_published_values(tmp_path, tiny_corpus):
    text = (Path(__file__).parents[2] / "recipes/paper/structural-bert.toml").read_text()
    (tmp_path / "paper.toml").write_text(text.replace("data/irc-disentanglement", str(tiny_corpus)))
    recipe = load_recipe(tmp_path / "paper.toml")
    policy, stage = recipe.policy, recipe.stages[-1]
    assert policy.encoder.endswith("bert-base-uncased")
    assert (policy.length, policy.window, stage.trajectories, stage.entropy) == (128, 50, 10, 0.1)
    assert stage.learning_rate == 5e-6
