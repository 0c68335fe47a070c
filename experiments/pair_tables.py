"""The tables of docs/pairs-results.md: `python experiments/pair_tables.py [NAME...]`"""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from matplotlib.figure import Figure
from pair_runs import ALL, BERT_MODELS, CAP, WORD_MODELS, Run, run
from tables import print_table

SUBREDDITS = ["College", "GradSchool", "AskAcademia"]
UNCAPPED = (ALL, ALL, CAP[2])  # Scored on the same test pairs as the capped models.
THREAD_CAP = (1000, 300, 1000)

Rows = Iterable[list[str]]


def cell(result: Run) -> str:
    return f"{result.test.f1:.3f} / {result.test.accuracy:.2f}"


def always_positive(results: Iterable[Run]) -> list[str]:
    return [f"{each.test.always_positive_f1:.3f}" for each in results]


def context(chat: str, task: str = "direct-reply", test: int = CAP[2], **options: Any) -> Run:
    recipe = f"recipes/pairs/context-{'forum' if chat in SUBREDDITS else 'irc'}.toml"
    return run(recipe, chat, task, cap=(ALL, ALL, test), **options)


def direct_reply() -> Rows:
    """The paper's Table 5: F1 / accuracy."""
    chats = [*SUBREDDITS, "channel-two"]
    yield ["model", *chats]
    yield ["always positive", *always_positive(run("shcnn", chat) for chat in chats)]
    for model in [*WORD_MODELS, *BERT_MODELS, "cosine"]:
        yield [model, *(cell(run(model, chat)) for chat in chats)]
    yield ["context", *(cell(context(chat)) for chat in chats)]


def same_thread() -> Rows:
    """The paper's Table 3: F1 / accuracy."""
    chats = [*SUBREDDITS, "elsner-linux"]
    yield ["split", "model", *chats]
    for split in ("random", "time"):
        for model in [*WORD_MODELS, "bert-spc"]:
            runs = [run(model, chat, "same-thread", split, THREAD_CAP, epochs=1) for chat in chats]
            yield [split, model, *map(cell, runs)]
        yield [split, "always positive", *always_positive(runs)]
    yield ["time", "context", *(cell(context(c, "same-thread", THREAD_CAP[2])) for c in chats)]


def leak() -> Rows:
    """Table 3's comparison on every training pair, so that messages recur often enough to learn."""
    yield ["split", "training pairs", "always positive", "gcnn-lstm"]
    for split in ("random", "time"):
        cap = (ALL, *THREAD_CAP[1:])
        result = run(
            "gcnn-lstm",
            "AskAcademia",
            "same-thread",
            split,
            cap,
            epochs=3,
            batch=128,
            learning_rate=3e-3,
            tokens=16,
        )
        yield [split, f"{result.training_pairs:,}", *always_positive([result]), cell(result)]


def on_ubuntu(model: str, size: int, **settings: Any) -> Run:
    return run(model, "Ubuntu", cap=(size, *CAP[1:]), **settings)


def encoders() -> Rows:
    """Direct-reply F1 with shared / independent encoders."""
    yield ["model", "College, 2,000 pairs", "Ubuntu, 16,000 pairs"]
    for model in WORD_MODELS:
        college = (run(model, "College", independent=each) for each in (False, True))
        ubuntu = (on_ubuntu(model, 16_000, independent=each) for each in (False, True))
        yield [model, *(" / ".join(f"{r.test.f1:.3f}" for r in two) for two in (college, ubuntu))]


def heuristic() -> Rows:
    """F1 against the true replies, after training on true / heuristic labels."""
    chats = ["GradSchool", "channel-two"]
    yield ["model", *chats]
    for model in [*WORD_MODELS, "cosine"]:
        runs = ([run(model, chat, heuristic=each) for each in (False, True)] for chat in chats)
        yield [model, *(" / ".join(f"{each.test.f1:.3f}" for each in two) for two in runs)]


def learning_curve() -> Rows:
    """Direct-reply F1 on Ubuntu by the number of training pairs. Also draws the plot."""
    sizes = [250, 1000, 4000]
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="training pairs", ylabel="direct-reply F1")
    yield ["model", *(f"{size:,}" for size in sizes)]
    for model in [*WORD_MODELS, "bert-spc"]:
        runs = [on_ubuntu(model, size) for size in sizes]
        axes.plot(sizes, [each.test.f1 for each in runs], marker="o", label=model)
        yield [model, *(f"{each.test.f1:.3f}" for each in runs)]
    yield ["always positive", *always_positive(runs)]
    axes.axhline(runs[0].test.always_positive_f1, color="grey", ls=":", label="always positive")
    axes.minorticks_off()
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig("docs/pairs-learning-curve.png")


def best() -> Rows:
    """Direct reply on all of College's pairs."""
    yield ["model", "validation F1", "test F1", "precision", "recall", "accuracy"]
    results = {
        "cosine": run("cosine", "College", cap=UNCAPPED, epochs=6, batch=64),
        "context": context("College"),
        "bert-spc with cues": run("bert-spc", "College", cap=UNCAPPED, epochs=1, cues=True),
    }
    for name, result in results.items():
        test = result.whole_test
        figures = result.validation_f1, test.f1, test.precision, test.recall, test.accuracy
        yield [name, *(f"{each:.3f}" for each in figures)]


def speed() -> Rows:
    """Pairs a CPU second in the direct-reply runs on channel-two and GradSchool."""
    chats = ["GradSchool", "channel-two"]
    yield ["model", *(f"{chat}: {job}" for chat in chats for job in ("training", "prediction"))]
    for model in [*WORD_MODELS, *BERT_MODELS, "cosine", "context"]:
        rates = []
        for each in (context(chat) if model == "context" else run(model, chat) for chat in chats):
            seen = each.training_pairs * each.setup["recipe"]["epochs"]
            rates += [seen / each.training_seconds, each.test.pairs / each.test_seconds]
        yield [model, *(f"{float(f'{rate:.2g}'):,.0f}" for rate in rates)]


_TABLES = (direct_reply, same_thread, leak, encoders, heuristic, learning_curve, best, speed)
TABLES: dict[str, Callable[[], Rows]] = {each.__name__.replace("_", "-"): each for each in _TABLES}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(TABLES):
        sys.exit(f"{__doc__}\nThe names are {', '.join(TABLES)}.")
    for name in sys.argv[1:] or TABLES:
        header, *rows = TABLES[name]()
        print_table(header, rows)
