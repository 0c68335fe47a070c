import json

import pytest
from sklearn.metrics import f1_score

from unbraid import pairs


def records(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture(scope="module")
def model(replies, small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pairs") / "model"
    pairs.train(replies, "shcnn", folder, **small("shcnn") | {"epochs": 4})
    return folder


def test_build_train_eval_and_predict_agree(cli, tiny_corpus, tiny_encoder, tmp_path):
    built, model = tmp_path / "set", tmp_path / "model"
    status, out, notices = cli("pairs", "build", tiny_corpus / "train", "-o", built)
    assert (status, out) == (0, "") and "direct-reply pairs, time split" in notices
    flags = ["--model", "shcnn", "--encoder", tiny_encoder, "--independent", "--epochs", 2]
    assert cli("pairs", "train", built, "-o", model, *flags)[0] == 0
    assert len(pairs.load_model(model).network.encoders) == 2

    scores = json.loads(cli("pairs", "eval", model, built, "--json")[1])
    lines = records(cli("pairs", "predict", model, built)[1])
    assert scores["pairs"] == len(lines)
    labels, said = ([each[key] for each in lines] for key in ("label", "positive"))
    assert scores["f1"] == pytest.approx(f1_score(labels, said))
    assert f"{scores['always_positive_f1']:.3f}" in cli("pairs", "eval", model, built)[1]


def test_any_chat_is_paired_with_its_nearest_messages(model, export):
    found = pairs.predict(model, export(4) + export(2, channel="#other"), candidates=2)
    assert [each.first.id + each.second.id for each in found] == [
        "01",
        "02",
        "12",
        "13",
        "23",
        "01",
    ]
    assert list(pairs.predict(model, export(1))) == list(pairs.predict(model, [])) == []


def test_questions_are_extracted_with_their_answers(cli, model, tmp_path):
    log = tmp_path / "help.log"
    log.write_text(
        "[09:00] <amara> how do I mount the boot partition?\n"
        "[09:00] <chidi> why is the printer out of paper?\n"
        "[09:00] <bjorn> try mount with the disk path\n"
    )
    _, *rivals = records(cli("pairs", "predict", model, log)[1])
    assert [each["second"]["author"] for each in rivals] == ["bjorn", "bjorn"]
    best = max(rivals, key=lambda each: each["probability"])
    assert records(cli("pairs", "predict", model, log, "--questions")[1]) == [best]


def test_a_model_ranks_answers_as_it_scores_pairs(model, export):
    chat = export(4)
    scored = [each.probability for each in pairs.predict(model, chat) if each.first.id == "0"]
    assert pairs.load_model(model).rank(chat[0], chat[1:]) == pytest.approx(scored)


def test_mistakes_exit_2_with_one_line(cli, capfd, model, export, tmp_path, tiny_encoder):
    pairs.build(export(), "same-thread").save(tmp_path / "threads")
    capfd.readouterr()
    train = ["train", tmp_path / "threads", "--model", "aoa", "--encoder", tiny_encoder]
    for arguments, cause in [
        (["eval", model, tmp_path / "threads"], "trained for direct-reply"),
        (["eval", tmp_path / "threads", tmp_path / "threads"], "is not a pair model"),
        (["train", model, "--model", "aoa", "-o", tmp_path / "new"], "is not a pair set"),
        ([*train, "-o", tmp_path], "is not a pair model"),
        ([*train, "-o", tmp_path / "new", "--device", "gpu"], "is not a device"),
    ]:
        status, out, error = cli("pairs", *arguments)
        assert (status, out, error.count("\n")) == (2, "", 1) and cause in error
