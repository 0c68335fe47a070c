"""Every feature through the command line, Python and HTTP, on one core. See docs/speed.md."""

import os
import tempfile
from collections.abc import Iterable
from functools import cache
from itertools import islice, product
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, get_args

import cyclopts
import msgspec
from chats import Shape, records
from interfaces import Call, Command, Route, Timing

from unbraid.linking.folder import shipped_names

MILLION = 1_000_000
LIVE = 1000  # Of a chat's messages, so many are added one at a time.
SHORT = 1000  # A smaller chat is timed in milliseconds, and in one shape.


class Feature(NamedTuple):
    name: str
    ways: list[Command | Call | Route]
    runs: Literal["every model", "a model", "no model"]


def splitting_to(output: str) -> Command:
    return Command(f"split chat.jsonl --model {{model}} {output}", on_terminal=not output)


def on_result(text: str) -> Call:
    return Call(text, "result = unbraid.Result(list(unbraid.read('rows.jsonl')))")


SPLIT = splitting_to("-o rows.jsonl")
THREADER = "threader = unbraid.Threader(model, 'live.db')"
FILES = ("jsonl", "csv", "parquet", "html", "convokit")
FEATURES = [
    Feature(
        "split",
        [SPLIT, Call("unbraid.split('chat.jsonl', model)"), Route("/export/rows", "chat.jsonl")],
        "every model",
    ),
    Feature(
        "live",
        [
            Call("for line in open('live.jsonl'): threader.add(line)", THREADER),
            Route("/live/messages", "live.jsonl", line_by_line=True),
        ],
        "every model",
    ),
    Feature(
        "stream",
        [
            Command("stream --model {model} --state live.db", stdin="chat.jsonl"),
            Call("threader.add_all(open('chat.jsonl'))", THREADER),
        ],
        "a model",
    ),
    Feature(
        "inputs",
        [
            Call("unbraid.split(dicts, model)", "dicts = [*map(json.loads, open('chat.jsonl'))]"),
            Call(
                "unbraid.split(frame, model)",
                "import polars; frame = polars.read_ndjson('chat.jsonl')",
            ),
            Route("/split", "list.json"),
        ],
        "a model",
    ),
    Feature(
        "outputs",
        [
            *(splitting_to(f"-o out.{suffix}") for suffix in FILES[1:]),
            splitting_to("--partitioned -o parts"),
            splitting_to(""),
            Route("/export/viewer", "chat.jsonl"),
        ],
        "a model",
    ),
    Feature("outputs", [on_result(f"result.write('out.{each}')") for each in FILES], "no model"),
    Feature(
        "dataframes", [on_result("result.to_pandas()"), on_result("result.to_polars()")], "no model"
    ),
    Feature(
        "read", [Command("read chat.jsonl"), Call("list(unbraid.read('chat.jsonl'))")], "no model"
    ),
    Feature(
        "chunks",
        [
            Command("chunks rows.jsonl"),
            on_result("result.chunks()"),
            Call(
                "UnbraidLoader('rows.jsonl').load()",
                "from unbraid.integrations.langchain import UnbraidLoader",
            ),
            Call(
                "UnbraidReader().load_data('rows.jsonl')",
                "from unbraid.integrations.llama_index import UnbraidReader",
            ),
        ],
        "no model",
    ),
    Feature("qa", [Command("qa rows.jsonl"), on_result("result.qa()")], "no model"),
    Feature(
        "dialogues",
        [
            Command("dialogues rows.jsonl"),
            Command("dialogues rows.jsonl --pseudonymise"),
            on_result("result.dialogues()"),
        ],
        "no model",
    ),
    Feature("eval", [Command("eval chat.jsonl --model {model}")], "a model"),
    Feature(
        "eval",
        [
            Command("eval chat.jsonl --predicted rows.jsonl"),
            Call(
                "score(logs, parents)",
                "from unbraid.evaluation import *; logs = load_labelled(['chat.jsonl']); "
                "parents = [BASELINES['time_gap'](log.messages) for log in logs]",
            ),
        ],
        "no model",
    ),
]
Name = Literal[tuple(dict.fromkeys(feature.name for feature in FEATURES))]
MODELS = sorted(shipped_names(), key=lambda name: name != "fast")
Several = cyclopts.Parameter(consume_multiple=True, negative=())


def main(
    *,
    sizes: Annotated[tuple[int, ...], Several] = (100, 10_000, MILLION),
    shapes: Annotated[tuple[Shape, ...], Several] = get_args(Shape),
    models: Annotated[tuple[str, ...], Several] = tuple(MODELS),
    features: Annotated[tuple[Name, ...], Several] = get_args(Name),
) -> None:
    """Print a table: messages a second, time over that of `unbraid split`, and peak megabytes.

    Parameters
    ----------
    sizes
        In messages.
    shapes
        Small chats take the first alone, and so do a million messages outside `unbraid split`.
    models
        Shipped names, or folders' absolute paths. All but `split` and `live` take the first
        alone, as do a million messages.
    features
        Which groups of rows.
    """
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    columns = [
        (size, shape) for size in sizes for shape in (shapes if size >= SHORT else shapes[:1])
    ]

    def is_affordable(feature: Feature, way: object, model: str, size: int, shape: Shape) -> bool:
        if size < MILLION:
            return True
        is_wanted = shape == shapes[0] and (feature.name == "split" or feature.runs == "no model")
        return model == models[0] and (is_wanted or way == SPLIT)

    print_row("", "model", *(f"{size:,} {shape}" for size, shape in columns))
    print_row("-", "-", *("-:" for _ in columns))
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        for feature in (each for each in FEATURES if each.name in features):
            chosen = models if feature.runs == "every model" else models[:1]
            for model, way in product(chosen, feature.ways):
                cells = [
                    bench.cell(feature, way, model, *column)
                    if is_affordable(feature, way, model, *column)
                    else ""
                    for column in columns
                ]
                if any(cells):
                    print_row(label(way), "" if feature.runs == "no model" else model, *cells)


class Bench:
    """Writes each chat once, and times `split` on it once with each model."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        later = islice(records(LIVE + 50), LIVE, None)  # A live id that came again would be free.
        self._warm_up = write_chat(folder / "warm-up", later)
        self._split = cache(self._split)
        SPLIT.time(MODELS[0], self._warm_up, self._warm_up)

    def cell(self, feature: Feature, way, model: str, size: int, shape: Shape) -> str:
        chat, split = self._split(model, size, shape)
        seconds, megabytes = split if way == SPLIT else way.time(model, chat, self._warm_up)
        for state in self._folder.glob("*/live.db"):
            state.unlink()
        rate = (min(size, LIVE) if feature.name == "live" else size) / seconds
        speed = f"{figure(rate)}/s" if size >= SHORT else f"{figure(1000 * seconds)} ms"
        return f"{speed} · {figure(size / split.seconds / rate, 2)}× · {megabytes:.0f}"

    def _split(self, model: str, size: int, shape: Shape) -> tuple[Path, Timing]:
        if not (chat := self._folder / f"{shape}-{size}").exists():
            write_chat(chat, records(size, shape))
        return chat, SPLIT.time(model, chat, self._warm_up)


def write_chat(folder: Path, chat: Iterable[dict]) -> Path:
    folder.mkdir()
    with (folder / "chat.jsonl").open("wb") as lines, (folder / "list.json").open("wb") as body:
        for number, record in enumerate(map(msgspec.json.encode, chat)):
            lines.write(record + b"\n")
            body.write((b"," if number else b'{"messages": [') + record)
        body.write(b"]}")
    with (folder / "chat.jsonl").open("rb") as lines:
        (folder / "live.jsonl").write_bytes(b"".join(islice(lines, LIVE)))
    return folder


def label(way: Command | Call | Route) -> str:
    match way:
        case Command(text, stdin, on_terminal):
            typed = text.replace(" --model {model}", "").strip() + (stdin and f" < {stdin}")
            return f"`unbraid {typed}`" + " on a terminal" * on_terminal
        case Route(text):
            return f"`POST {text}`"
    return f"`{way.text}`"


def figure(value: float, digits: int = 3) -> str:
    return f"{float(f'{value:.{digits}g}'):,.10g}"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    cyclopts.run(main)
