import os
from pathlib import Path

import pytest
from hypothesis import settings

# The tests' models are tiny, and on a busy machine PyTorch's threads only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def folder_from(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def data():
    """The public corpora (docs/data.md)."""
    return folder_from("UNBRAID_DATA")


@pytest.fixture(scope="session")
def format_samples():
    """Public sample exports, with their manifest."""
    return folder_from("UNBRAID_FORMAT_SAMPLES")


@pytest.fixture
def cli(capfd):
    """Run `unbraid` in this process; gives (exit status, standard output, standard error)."""
    from unbraid.cli import main

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capfd.readouterr()

    return run


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A folder with an untrained two-layer BERT, in place of a Hugging Face name."""
    import torch
    from invented import TOPICS
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    words = ["[PAD]", "[unused0]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"?!.,:@", *letters]
    words += [f"##{letter}" for letter in letters] + [word for each in TOPICS for word in each]
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), num_hidden_layers=2, **sizes)).save_pretrained(
        folder
    )
    return folder


@pytest.fixture(scope="session")
def tiny_corpus(tmp_path_factory):
    """A folder with `train` and `dev` folders of invented, annotated IRC logs."""
    from invented import write_annotated

    folder = tmp_path_factory.mktemp("corpus")
    for seed, name in enumerate(["train/a", "train/b", "dev/c"]):
        write_annotated(folder / name, 300, seed)
    return folder
