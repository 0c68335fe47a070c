"""One measurement of a pair model, made once and then remembered in runs/pairs.jsonl."""

import sys
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from transformers import BertModel  # noqa: F401 (so that no run is charged for the import)

from unbraid import pairs
from unbraid.pairs.recipe import load_recipe
from unbraid.training.optimisation import read_log

RESULTS = Path("runs/pairs.jsonl")
CHATS = {
    "College": "data/reddit/College.comments.jsonl.gz",
    "GradSchool": "data/reddit/GradSchool.comments.jsonl.gz",
    "AskAcademia": "data/reddit/AskAcademia.comments.jsonl.gz",
    "elsner-linux": "data/elsner-linux",
    "channel-two": "data/irc-disentanglement/channel-two",
    "Ubuntu": "data/irc-disentanglement/train",
}
WORD_MODELS = ["shcnn", "gcnn-lstm", "dual-attention", "aoa"]
BERT_MODELS = ["bert-spc", "bert-spc-aoa"]
ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
ALL = 10**9
CAP = (2000, 800, 2000)  # Training, validation and test pairs.

# So few steps need smaller batches and higher rates than the paper's.
BRIEF = {"epochs": 2, "tokens": 32, "batch": 32}
SETTINGS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(WORD_MODELS, BRIEF | {"learning_rate": 1e-3}),
    **dict.fromkeys(BERT_MODELS, BRIEF | {"learning_rate": 1e-4, "encoder": ENCODER}),
    "cosine": {"epochs": 2, "batch": 32},
}


class Run(msgspec.Struct):
    setup: dict[str, Any]
    training_pairs: int
    validation_f1: float
    test: pairs.PairScores
    training_seconds: float
    """CPU time of the whole call: loading, the epochs, their validation, and saving."""
    test_seconds: float
    whole_test: pairs.PairScores | None = None
    """On every test pair, for a model that had every training pair."""


@cache
def pair_set(chat: str, task: str, split: str, heuristic: bool) -> pairs.PairSet:
    return pairs.build(CHATS[chat], task, split=split, heuristic=heuristic)


def run(
    model: str,
    chat: str,
    task: str = "direct-reply",
    split: str = "time",
    cap: tuple[int, int, int] = CAP,
    heuristic: bool = False,
    **settings: Any,
) -> Run:
    """Train a model on true or heuristic labels, and score it against the true ones."""
    settings = {"precision": "bfloat16"} | SETTINGS.get(model, {}) | settings
    recipe = msgspec.to_builtins(load_recipe(model, **settings))
    setup = {"chat": chat, "task": task, "split": split, "cap": list(cap), "heuristic": heuristic}
    setup["recipe"] = recipe
    known = msgspec.json.Decoder(Run).decode_lines(RESULTS.read_bytes()) if RESULTS.exists() else []
    if found := [each for each in known if each.setup == setup]:
        return found[0]

    taught, true = (pair_set(chat, task, split, each).capped(*cap) for each in (heuristic, False))
    with TemporaryDirectory() as folder:
        started = time.process_time()
        trained = pairs.train(taught, model, Path(folder, "model"), **settings)
        tested = time.process_time()
        best = max(line["validation_f1"] for line in read_log(next(Path(folder).glob("*.work/*"))))
    scores = pairs.evaluate(trained, true)
    seconds = tested - started, time.process_time() - tested
    result = Run(setup, len(taught.train), best, scores, *seconds)
    if cap[0] == ALL:
        result.whole_test = pairs.evaluate(trained, pair_set(chat, task, split, False))
    RESULTS.parent.mkdir(exist_ok=True)
    with RESULTS.open("ab") as file:
        file.write(msgspec.json.encode(result) + b"\n")
    print(f"{model} on {chat}: validation F1 {best:.3f}, {sum(seconds):.0f} s", file=sys.stderr)
    return result
