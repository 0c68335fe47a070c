import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from invented import chat
from safetensors.torch import load_file

import unbraid
from unbraid.linking import Model, ModelFolder
from unbraid.linking.linker import score
from unbraid.training import run, storage, train

POLICY = """
[policy]
kind = "network"
encoder = "{encoder}"
window = 20
look_ahead = 4
context = 10
token_width = 16
width = 16
draft_width = 16
refinement_width = 16
shortlist = 6
"""
SUPERVISED = """
[[stages]]
kind = "supervised"
steps = 60
report_every = 20
crop = 64
learning_rate = 0.01
mention_deletion = [0, 0.5]
pace_noise = 0.2
labelled = [{{ paths = ["{corpus}/train"], credit = "Invented for this test" }}]
"""
SELF_TRAINING = """
[[stages]]
kind = "self-training"
steps = 60
crop = 64
learning_rate = 0.01
unlabelled = [{{ paths = ["{corpus}/train/*.ascii.txt"] }}]
teachers = [{teacher}]
"""
DEV = """
[dev]
invented.paths = ["{corpus}/dev"]
"""


@pytest.fixture(scope="module")
def write_recipe(tiny_encoder, tiny_corpus):
    def write(path, text, **values):
        path.write_text(text.format(encoder=tiny_encoder, corpus=tiny_corpus, **values))
        return path

    return write


@pytest.fixture(scope="module")
def trained(write_recipe, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    return train(write_recipe(folder / "small.toml", POLICY + SUPERVISED + DEV), folder / "model")


@pytest.fixture
def no_export(monkeypatch):
    """Exporting takes longer than these tiny trainings, and a folder runs without its graph."""
    monkeypatch.setattr(storage, "export", lambda *arguments: None)


def accuracy(model):
    messages, parents = chat(300, seed=9)
    found = [int(row.parent_id or row.id) for row in unbraid.split(messages, model).rows]
    return np.mean(np.equal(found, parents))


def test_a_trained_model_learns_and_is_described(trained):
    assert accuracy(trained.path) > 0.75
    card = (trained.path / "README.md").read_text()
    assert "Invented for this test" in card
    assert "| invented |" in card
    (log,) = trained.path.parent.glob("model.work/*/log.jsonl")
    lines = list(map(json.loads, log.read_text().splitlines()))
    assert [line["step"] for line in lines] == [20, 40, 60]
    assert lines[-1]["loss"] < lines[0]["loss"]
    assert lines[-1]["dev_link_f1"] > 75


@pytest.mark.parametrize("count", [1, 17, 900])
@pytest.mark.parametrize("name", ["trained", "fast"])
def test_the_export_agrees_with_pytorch(trained, name, count):
    folder = trained if name == "trained" else ModelFolder(name)
    policy, lexicon = storage.load_policy(folder)
    messages, _ = chat(count)
    for message in messages[30::7]:
        message.reply_to = str(int(message.id) - 3)
    for message in messages[40::5]:
        message.thread = "40"
    np.testing.assert_allclose(
        score(messages, folder.exported_model()),
        score(messages, Model(lexicon, policy)),
        atol=1e-4,
    )


def test_a_graph_names_no_path_of_the_machine(trained):
    graph = (trained.path / "network.onnx").read_bytes()
    assert b"site-packages" not in graph
    assert str(Path(unbraid.__file__).parent).encode() not in graph


@pytest.mark.usefixtures("no_export")
def test_an_interrupted_run_resumes_to_the_same_weights(trained, tmp_path, monkeypatch):
    recipe = shutil.copy(trained.path / "recipe.toml", tmp_path / "small.toml")
    real, calls = run.supervised_step, []

    def interrupted(*arguments):
        step = real(*arguments)

        def counted(random):
            calls.append(1)
            if len(calls) == 30:
                raise KeyboardInterrupt
            return step(random)

        return counted

    monkeypatch.setattr(run, "supervised_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(recipe, tmp_path / "model")
    assert not (tmp_path / "model").exists()
    resumed = train(recipe, tmp_path / "model")
    assert len(calls) == 30 + 40
    torch.testing.assert_close(
        *(load_file(each.path / "weights.safetensors") for each in (resumed, trained)),
        rtol=0,
        atol=0,
    )


@pytest.mark.usefixtures("no_export")
def test_a_student_learns_from_a_teacher_that_its_recipe_trains(write_recipe, tmp_path):
    write_recipe(tmp_path / "teacher.toml", POLICY + SUPERVISED)
    teacher = '{ recipe = "teacher.toml", seed = 1 }'
    recipe = write_recipe(tmp_path / "student.toml", POLICY + SELF_TRAINING, teacher=teacher)
    student = train(recipe, tmp_path / "student")
    assert accuracy(student.path) > 0.65
    assert "Invented for this test" in student.manifest.credits


@pytest.mark.usefixtures("no_export")
def test_a_folder_can_be_trained_further(trained, write_recipe, tmp_path):
    text = f'start_from = "{trained.path}"\n' + SELF_TRAINING.replace("steps = 60", "steps = 2")
    further = train(write_recipe(tmp_path / "more.toml", text, teacher=""), tmp_path / "further")
    weights = [(each.path / "weights.safetensors").read_bytes() for each in (further, trained)]
    assert weights[0] != weights[1]
    assert accuracy(further.path) > 0.7


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (POLICY + SUPERVISED + "stpes = 3", "`stpes` - at `$.stages[0]`"),
        (POLICY + SUPERVISED.replace("60", "0"), "$.stages[0].steps"),
        (POLICY + SUPERVISED.replace("/train", "/absent"), "nothing is at"),
        (POLICY.replace("window = 20", "window = 5") + SUPERVISED, "must fit in `window`"),
        (POLICY + SELF_TRAINING.replace("{teacher}", '{{ recipe = "bad.toml" }}'), "own teacher"),
        (SUPERVISED, "[policy]"),
        ("not toml", "line 1"),
    ],
)
def test_a_bad_recipe_is_refused_before_any_work(cli, write_recipe, tmp_path, text, cause):
    status, _, error = cli("train", write_recipe(tmp_path / "bad.toml", text), "-o", tmp_path / "m")
    assert (status, error.count("\n")) == (2, 1)
    assert cause in error
    assert [path.name for path in tmp_path.iterdir()] == ["bad.toml"]


def test_a_folder_of_other_files_is_never_replaced(cli, trained, tmp_path):
    (tmp_path / "notes.txt").write_text("precious")
    status, _, error = cli("train", trained.path / "recipe.toml", "-o", tmp_path)
    assert (status, (tmp_path / "notes.txt").read_text()) == (2, "precious")
    assert "is not a model" in error


@pytest.mark.usefixtures("no_export")
def test_a_recipe_starts_from_another_and_freezes_what_has_no_rate(write_recipe, tmp_path):
    write_recipe(tmp_path / "first.toml", POLICY + SUPERVISED.replace("60", "2"))
    stage = SUPERVISED.replace("steps = 60", "steps = 2\nembedding_rate = 0")
    second = write_recipe(tmp_path / "b.toml", 'start_from = {{ recipe = "first.toml" }}' + stage)
    after = load_file(train(second, tmp_path / "model").path / "weights.safetensors")
    before = load_file(next(tmp_path.glob("model.work/first-*/model/weights.safetensors")))
    assert torch.equal(before["text.table.weight"], after["text.table.weight"])
    assert not torch.equal(before["draft.out.weight"], after["draft.out.weight"])


@pytest.mark.usefixtures("no_export")
def test_calibration_undoes_a_wrong_temperature(trained, write_recipe, tmp_path):
    stage = SUPERVISED.replace("0.01", "0").replace("60", "1")
    fitted = []
    for wrong in (0.8, 1.2):
        policy, lexicon = storage.load_policy(trained)
        policy.settings.temperature = wrong
        start = storage.save_model(tmp_path / str(wrong), policy, lexicon, []).path
        text = f'start_from = "{start}"\ncalibrate_on = ["invented"]{stage}{DEV}'
        folder = train(write_recipe(tmp_path / "again.toml", text), tmp_path / "model")
        fitted.append(folder.manifest.policy["temperature"])
    assert fitted[0] == pytest.approx(fitted[1], abs=0.06)


def test_a_device_that_is_not_there_is_refused(trained, tmp_path):
    with pytest.raises(unbraid.UnbraidError, match="try cpu"):
        train(trained.path / "recipe.toml", tmp_path / "model", device="abacus")
