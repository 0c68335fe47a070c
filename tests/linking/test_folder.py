import json
import shutil
from pathlib import Path

import pytest

import unbraid
from unbraid.linking import Model, ModelFolder
from unbraid.linking.folder import FORMAT, SHIPPED
from unbraid.training.storage import load_policy

EXAMPLE = Path(__file__).parents[2] / "examples" / "help-channel.log"
NEEDED = ["model.json", "network.onnx", "tokenizer.json", "weights.safetensors", "words.json"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "fast", tmp_path / "copy")


def refusal(cli, folder):
    output = folder.parent / "out.jsonl"
    output.write_text("precious")
    status, _, error = cli("split", EXAMPLE, "--model", folder, "-o", output)
    assert (status, error.count("\n"), output.read_text()) == (2, 1, "precious")
    return error


def test_a_copy_links_as_the_original(folder):
    assert unbraid.split(EXAMPLE, model=folder).rows == unbraid.split(EXAMPLE, model="fast").rows


@pytest.mark.parametrize(("name", "megabytes"), [("fast", 8), ("base", 24)])
def test_a_shipped_model_is_small(name, megabytes):
    assert sum(file.stat().st_size for file in (SHIPPED / name).iterdir()) <= megabytes * 10**6


@pytest.mark.parametrize("in_pytorch", [False, True])
def test_a_folder_of_format_1_links_as_when_it_was_written(in_pytorch):
    folder = ModelFolder(Path(__file__).parent / "format-1")
    policy, lexicon = load_policy(folder)
    rows = unbraid.split(EXAMPLE, Model(lexicon, policy) if in_pytorch else folder.path).rows
    then = [1.0, 0.9752, 0.9982, 1.0, 1.0, 1.0, 1.0, 1.0, 0.9997, 1.0, 1.0, 0.8998]
    assert [row.confidence for row in rows[:12]] == pytest.approx(then, abs=2e-4)


@pytest.mark.parametrize("name", NEEDED)
@pytest.mark.parametrize("damage", ["missing", "cut", "garbled"])
def test_damage_is_refused_by_name(cli, folder, name, damage):
    whole = (folder / name).read_bytes()
    (folder / name).unlink()
    if damage != "missing":
        (folder / name).write_bytes(whole[:-9] + (b"\xff" * 9 if damage == "garbled" else b""))
    assert name in refusal(cli, folder)


def test_an_edited_reach_is_refused(cli, folder):
    manifest = json.loads((folder / "model.json").read_text())
    manifest["reach"]["window"] = 50
    (folder / "model.json").write_text(json.dumps(manifest))
    assert "damaged" in refusal(cli, folder)


def test_a_newer_format_asks_for_an_upgrade(cli, folder):
    (folder / "model.json").write_text(json.dumps({"format": FORMAT + 1}))
    assert "upgrade unbraid" in refusal(cli, folder)


def test_an_unknown_name_lists_the_shipped_ones(cli, tmp_path):
    assert "give base or fast" in refusal(cli, tmp_path / "nothing")
