"""`unbraid eval`"""

import json
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from unbraid.cli.options import Flag, Reading
from unbraid.cli.progress import with_progress
from unbraid.cli.sparing import spare_inputs
from unbraid.errors import UnbraidError
from unbraid.evaluation import compare, load_labelled, predict
from unbraid.evaluation.labels import select
from unbraid.evaluation.prediction_files import read_predictions, write_clusters, write_links
from unbraid.files import replacing
from unbraid.linking import Decoding, link
from unbraid.loading import DEFAULT_MODEL, load_model


def evaluate(
    labelled: Annotated[list[Path], Parameter(negative="")],
    /,
    *,
    model: str | None = None,
    predicted: Annotated[list[Path] | None, Parameter(negative="")] = None,
    channel: Annotated[list[str] | None, Parameter(negative="")] = None,
    decoder: Decoding = "conversation",
    look_ahead: bool = True,
    bootstrap: Flag = False,
    as_json: Annotated[Flag, Parameter(name="--json")] = False,
    links_to: Path | None = None,
    clusters_to: Path | None = None,
    reading: Reading | None = None,
) -> None:
    """Score a model against annotations, or against an export's own replies and threads.

    Parameters
    ----------
    labelled
        *.annotation.txt files, their logs or folders of them; or exports.
    model
        A shipped model's name, or a model's folder. By default, that of split.
    predicted
        Score this instead of a model: rows that split wrote, or a link or cluster file.
        May be repeated.
    channel
        Score only this channel or log. May be repeated.
    decoder
        Take the likeliest conversation and then a parent in it, or the likeliest parent.
    look_ahead
        Let later messages inform a link. Without it, links are those of live use.
    bootstrap
        Add a 95% interval to each score.
    as_json
        Print JSON instead of a table.
    links_to
        Also write the predictions as a link file of the IRC corpus.
    clusters_to
        Also write the predictions as a cluster file of the IRC corpus.
    """
    if predicted and (model or decoder != "conversation" or not look_ahead):
        raise UnbraidError(
            "--predicted runs no model; leave out --model, --decoder and --no-look-ahead"
        )
    spare_inputs([*labelled, *(predicted or ())], links_to, clusters_to)
    with ExitStack() as outputs:
        drafts = [
            (write, outputs.enter_context(replacing(path)))
            for write, path in ((write_links, links_to), (write_clusters, clusters_to))
            if path
        ]
        logs = load_labelled(labelled, (reading or Reading()).read)
        if channel:
            logs = select(logs, channel)
        if predicted:
            system, answers = "predicted", read_predictions(predicted, logs)
        else:
            system = model or DEFAULT_MODEL
            linker = partial(link, model=load_model(system), look_ahead=look_ahead, decoder=decoder)
            answers = predict(logs, lambda chat: with_progress(linker(chat, ignore_native=True)))
        for write, draft in drafts:
            write(draft, logs, answers)
    report = compare(system, logs, answers, intervals=bootstrap)
    print(json.dumps(asdict(report)) if as_json else report.table())
