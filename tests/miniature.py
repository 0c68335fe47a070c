"""A checkout in miniature, in which the manual's longest commands take a second or two.

It has the real scripts and recipes with smaller numbers, invented chat in place of each corpus, and
a tiny encoder in a folder under each Hugging Face name.
"""

import gzip
import json
import re
import shutil
import tomllib
from pathlib import Path

from invented import chat, write_annotated

ROOT = Path(__file__).parent.parent
MESSAGES = 210
ENCODERS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "google-bert/bert-base-uncased",
]
OPTIONS = {
    "unbraid adapt": "--steps 1 --model fast",
    "benchmarks/everything.py": "--sizes 20 --models fast --features qa",
    "benchmarks/live.py": "--messages 20",
    "benchmarks/questions.py": "--model fast --dev $UNBRAID_DATA/irc-disentanglement/dev",
    "benchmarks/reading.py": "--messages 100",
    "benchmarks/scale.py": "--messages 100",
    "benchmarks/service.py": "--clients 2 --seconds 1",
    "benchmarks/viewer.py": "--messages 100",
}
"""Given to a command in place of its own options of those names."""
CONSTANTS = {
    "benchmarks/reading.py": {r"default=\[\*EXPORTS.*\]": 'default=["slack"]'},
    "experiments/study.py": {r"SEEDS = .*": "SEEDS = [0]"},
    "experiments/trials.toml": {r"\nsteps = \d+": "\nsteps = 1"},
    "experiments/pair_tables.py": {
        r"SUBREDDITS = .*": 'SUBREDDITS = ["College"]',
        r"sizes = .*": "sizes = [20]",
    },
    "experiments/pair_runs.py": {
        r"WORD_MODELS = .*": 'WORD_MODELS = ["shcnn"]',
        r"BERT_MODELS = .*": 'BERT_MODELS = ["bert-spc"]',
        r"CAP = .*": "CAP = (20, 20, 20)",
    },
}
NETWORK = {
    "token_width": 32,
    "width": 16,
    "heads": 2,
    "topic_width": 8,
    "context_layers": 1,
    "refinements": 1,
}
ENCODER = {"encoder_layers": 1, "encoder_heads": 2, "encoder_inner_width": 64}
STAGE = {"steps": 1, "crop": 32, "crops": 1, "precision": "float32"}


def build(folder, encoder):
    for name in ("examples", "benchmarks", "experiments", "recipes"):
        shutil.copytree(ROOT / name, folder / name)
    (folder / "docs").mkdir()  # For the experiments' plots.
    for name in ENCODERS:
        shutil.copytree(encoder, folder / name)
    for name, changes in CONSTANTS.items():
        for pattern, smaller in changes.items():
            text, count = re.subn(pattern, smaller, (folder / name).read_text())
            assert count, f"{name} has no {pattern}"
            (folder / name).write_text(text)
    for path in (folder / "recipes").rglob("*.toml"):
        recipe = small_recipe(tomllib.loads(path.read_text()))
        path.write_text("".join(f"{key} = {toml(value)}\n" for key, value in recipe.items()))
    write_data(folder / "data")


def shortened(command):
    for name, options in OPTIONS.items():
        if name in command:
            for option in re.findall(r"--\S+", options):
                command = re.sub(rf" {option}(=\S+|( [^-\s]\S*)+)", "", command)
            return f"{command} {options}"
    return command


def small_recipe(recipe):
    """One step a stage, of a narrow network whose teacher is trained already."""
    if "model" in recipe:  # Of a pair model.
        return recipe | {"epochs": 1} | ({"policy": NETWORK} if "policy" in recipe else {})
    if (policy := recipe.get("policy", {})).get("kind") == "network":
        policy |= NETWORK | (ENCODER if policy.get("encoder_layers") else {})
    if isinstance(recipe.get("start_from"), dict):
        recipe["start_from"] = "fast"
    for stage in recipe["stages"]:
        stage |= STAGE | ({"teachers": [{"model": "fast"}]} if "teachers" in stage else {})
        for source in stage.get("labelled", []):
            source.get("reweave", {}).update(messages=1)
    return recipe


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(toml, value))}]" if isinstance(value, list) else json.dumps(value)


def write_data(folder):
    """Everything that docs/data.md lists, down to the Discord channels that it names."""
    logs = [f"{name}/{name}" for name in ("dev", "test", "new-domains", "channel-two")]
    for seed, name in enumerate([*logs, "train/2005-02-06.train-a", "train/2005-02-07.train-a"]):
        write_annotated(folder / "irc-disentanglement" / name, MESSAGES, seed)
    discord = re.findall(r"`([a-z]+(?:-[a-z]+){2,})`", (ROOT / "docs/data.md").read_text())
    chats = {
        "discord-meshcore": records("general", *discord, label="reply_to"),
        "slack-haskell-jp": records("general", label="thread"),
        "irc-yocto": records("#yocto"),
        "irc-zig": records("#zig"),
    }
    for name in ("College", "GradSchool", "AskAcademia"):
        chats[f"reddit/{name}.comments"] = records(name, label="reply_to")
    (folder / "reddit").mkdir()
    for name, chat_records in chats.items():
        with gzip.open(folder / f"{name}.jsonl.gz", "wt") as file:
            file.writelines(json.dumps(record) + "\n" for record in chat_records)
    (folder / "elsner-linux").mkdir()
    (folder / "elsner-linux/linux.annot").write_text(
        "".join(
            "T{thread} {ts:.0f} {author} :  {text}\n".format(**record)
            for record in records("#linux", label="thread")
        )
    )


def records(*channels, label=None):
    for seed, channel in enumerate(channels):
        messages, parents = chat(MESSAGES, seed, channel)
        for message, parent in zip(messages, (messages[at] for at in parents), strict=True):
            message.reply_to = None if parent is message else parent.id
            message.thread = parent.thread or message.id
            fields = filter(None, ("channel", "id", "author", "text", label))
            yield {field: message[field] for field in fields} | {"ts": message.seconds}
