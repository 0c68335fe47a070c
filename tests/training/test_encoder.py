import itertools

import numpy as np
import pytest
import torch
from invented import chat
from policy_checks import trained, untrained
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer

import unbraid
from unbraid.linking import Model, ModelFolder
from unbraid.linking.linker import score
from unbraid.training import adapt, storage
from unbraid.training.held_out import HeldOut, Judgement
from unbraid.training.lessons import encode
from unbraid.training.meaning import Meaning
from unbraid.training.optimisation import read_log
from unbraid.training.policies.network import NetworkSettings

SIZES = {
    "encoder_layers": 2,
    "token_width": 32,
    "encoder_heads": 2,
    "encoder_inner_width": 64,
    "window": 20,
    "look_ahead": 4,
    "context": 10,
    "context_layers": 1,
    "refinements": 0,
    "width": 16,
    "topic_width": 16,
    "draft_width": 16,
}
STAGE = """
kind = "supervised"
steps = 60
report_every = 20
crop = 64
learning_rate = 0.01
encoder_rate = 0.1
meaning_weight = 10
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_encoder, tiny_corpus):
    policy = f'kind = "network"\nencoder = "{tiny_encoder}"\n'
    policy += "\n".join(f"{name} = {value}" for name, value in SIZES.items())
    return ModelFolder(trained(tmp_path_factory.mktemp("encoder"), tiny_corpus, policy, STAGE))


def test_the_layers_start_as_bert_without_its_special_tokens(tiny_encoder):
    text = untrained(NetworkSettings(str(tiny_encoder), **SIZES)).scorer.text
    tokens = torch.tensor([[9, 20, 31, 12, 7], [14, 8, 0, 0, 0]])
    real, places = tokens > 0, torch.arange(1, 6)[None]
    with torch.no_grad():
        theirs = AutoModel.from_pretrained(tiny_encoder)(tokens, real, position_ids=places)
        ours = text.encoder(text.table(tokens), real)
    torch.testing.assert_close(ours[real], theirs.last_hidden_state[real], atol=0.02, rtol=0)


@pytest.mark.parametrize(
    ("sizes", "remedy"),
    [
        ({"encoder_layers": 3}, "encoder_layers"),
        ({"token_width": 64}, "token_width"),
        ({"token_width": 64, "encoder_layers": 0}, "lower `token_width`"),
    ],
)
def test_an_encoder_of_another_size_is_refused(tiny_encoder, sizes, remedy):
    with pytest.raises(unbraid.UnbraidError, match=remedy):
        untrained(NetworkSettings(str(tiny_encoder), **SIZES | sizes))


def test_the_encoders_own_sentence_vectors_have_no_meaning_loss(tiny_encoder):
    tokenizer, texts = AutoTokenizer.from_pretrained(tiny_encoder), ["a b c d ?", "e f", "g ! h"]
    whole = tokenizer(texts, padding=True, return_tensors="pt")
    with torch.no_grad():
        vectors = AutoModel.from_pretrained(tiny_encoder)(**whole).last_hidden_state
    means = (vectors * whole.attention_mask[..., None]).sum(dim=1)
    tokens = np.array(tokenizer(texts, padding=True, add_special_tokens=False).input_ids)
    meaning = Meaning(str(tiny_encoder), torch.device("cpu"))
    assert meaning.loss(means, tokens) < 1e-10 < meaning.loss(means.flip(0), tokens)


def test_both_losses_fall(folder):
    first, _, last = read_log(next(folder.path.parent.glob("model.work/*")))
    assert last["meaning_loss"] < first["meaning_loss"]
    assert last["dev_link_f1"] > 75


@pytest.mark.parametrize("count", [1, 300])
def test_integers_agree_with_pytorch(folder, count):
    policy, lexicon = storage.load_policy(folder)
    messages, _ = chat(count)
    messages[0].text = ""
    exported, exact = (
        score(messages, folder.exported_model()),
        score(messages, Model(lexicon, policy)),
    )
    np.testing.assert_allclose(exported, exact, atol=0.03)


def test_a_vector_is_the_same_whatever_is_read_with_it(folder):
    tokens = encode(chat(200)[0], folder.exported_model()).tokens
    forgetful = folder.text_reader()
    forgetful.remembered = 2
    alone = np.concatenate([forgetful(row[None]) for row in tokens])
    np.testing.assert_array_equal(folder.text_reader()(tokens), alone)


def test_two_products_of_a_byte_and_a_weight_fit_in_16_bits(folder):
    stored = load_file(folder.path / "weights.safetensors")
    integers = [v for name, v in stored.items() if ".layers." in name and v.dtype == torch.int8]
    assert len(integers) == 2 * 4
    assert 2 * 255 * max(int(each.abs().max()) for each in integers) < 2**15


def test_adapting_leaves_the_text_as_it_was(folder, tmp_path, monkeypatch):
    rising = itertools.count()
    monkeypatch.setattr(HeldOut, "judge", lambda *_: Judgement(next(rising), starts=10))
    messages, _ = chat(600, seed=4)
    for message in messages[5:]:
        message.reply_to = str(int(message.id) - 2)
    adapt(messages, tmp_path / "mine", folder.path, steps=6)
    before, after = (
        load_file(path / "weights.safetensors") for path in (folder.path, tmp_path / "mine")
    )
    changed = {
        name.split(".")[0] for name in before if not torch.allclose(before[name], after[name])
    }
    assert "draft" in changed
    assert "text" not in changed
