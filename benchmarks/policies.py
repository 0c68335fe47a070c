"""Inference speed of the three policies, side by side on one core, from messages to rows.

The baselines are untrained, as their weights have no bearing on their speed.
"""

import time
from pathlib import Path

import torch

import unbraid
from unbraid.linking import Model, link
from unbraid.linking.lexicon import Lexicon
from unbraid.linking.linker import speech
from unbraid.training.lessons import encode
from unbraid.training.policies import new_policy
from unbraid.training.policy import PolicySettings
from unbraid.training.pretrained import tokenizer_of
from unbraid.training.recipe import load_recipe

RECIPES = Path("recipes/paper")
BASELINES = {  # Their recipes, and how many messages each is timed on.
    "feed-forward": ("starts/feed-forward.toml", 3000),
    "Structural BERT, small": ("starts/structural-bert.toml", 300),
    "Structural BERT, as published": ("structural-bert.toml", 4),
}
HISTORY = 200  # Earlier messages, so that every window is full.


def untrained(settings: PolicySettings, like: Model) -> Model:
    lexicon = Lexicon(tokenizer_of(settings.encoder), like.lexicon.counts)
    policy = new_policy(settings, lexicon.tokenizer.get_vocab_size())
    policy.start_from_pretrained()
    return Model(lexicon, policy)


def rate(model: Model, messages: list[unbraid.Message], count: int) -> float:
    """Messages a second. Too few to fill their own windows are scored after some history."""
    started = time.process_time()
    if count > HISTORY:
        sum(1 for _ in link(messages[:count], model))
    else:
        model.scorer.score(encode(messages[: HISTORY + count], model), HISTORY, None)
    return count / (time.process_time() - started)


def main() -> None:
    torch.set_num_threads(1)
    messages = speech(
        unbraid.read(sorted(Path("data/irc-disentanglement/dev").glob("*.ascii.txt")))
    )
    shipped = unbraid.load_model("fast")
    ours = rate(shipped, messages, len(messages))
    print("| policy | messages a second | time against `fast` |\n|---|---|---|")
    print(f"| network (`fast`) | {ours:,.0f} | 1 |")
    base = rate(unbraid.load_model("base"), messages, len(messages))
    print(f"| network (`base`) | {base:,.0f} | {ours / base:,.0f} |")
    for name, (recipe, count) in BASELINES.items():
        theirs = rate(untrained(load_recipe(RECIPES / recipe).policy, shipped), messages, count)
        print(f"| {name} | {theirs:,.{0 if theirs > 10 else 2}f} | {ours / theirs:,.0f} |")


if __name__ == "__main__":
    main()
