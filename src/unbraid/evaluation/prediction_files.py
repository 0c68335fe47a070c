"""Predictions on disk: rows that `split` wrote, or the corpus's link and cluster files."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from unbraid.chat import Message, Row
from unbraid.errors import UnbraidError
from unbraid.evaluation import corpus_files
from unbraid.evaluation.labels import LabelledLog
from unbraid.evaluation.prediction import Prediction
from unbraid.outputs.escaping import printable
from unbraid.readers import Group, Options, formats
from unbraid.readers.containers import files_in
from unbraid.readers.file import File

logger = logging.getLogger(__name__)

_CORPUS_ID = re.compile(r"(.*)\.(?:ascii|raw)\.txt:(\d+)")


def read_predictions(paths: Sequence[Path], logs: Sequence[LabelledLog]) -> list[Prediction]:
    """What the files in `paths` predict for each log."""
    place = ", ".join(map(str, paths))
    with ExitStack() as resources:
        files = [file for path in paths for file in files_in(path, resources)]
        if files and all(map(corpus_files.is_corpus_file, files)):
            return list(_from_corpus_files(files, logs, place))
        if files and all(formats.load("rows").recognises(file) for file in files):
            rows = (row for file in files for row in Group("rows", [file]).read(Options()))
            return list(_from_rows(rows, logs, place))
    raise UnbraidError(
        f"{place}: holds no predictions; give rows that `unbraid split` wrote, links such as "
        "`993 1000 -`, or clusters such as `1000 1002 1003`"
    )


def write_links(path: Path, logs: Sequence[LabelledLog], answers: Sequence[Prediction]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for name, answer in zip(_names(logs), answers, strict=True):
            if answer.parents is None:
                raise UnbraidError("clusters hold no links to write; write them as clusters")
            file.writelines(corpus_files.link_lines(name, answer.parents))


def write_clusters(path: Path, logs: Sequence[LabelledLog], answers: Sequence[Prediction]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for name, log, answer in zip(_names(logs), logs, answers, strict=True):
            clusters = {index: answer.conversations[index] for index in log.judged}
            file.writelines(corpus_files.cluster_lines(name, clusters))


def _names(logs: Sequence[LabelledLog]) -> list[str]:
    """Each log's name in a link or cluster file, where it must stand for that log alone."""
    names = [corpus_files.log_name(printable(log.name)).lstrip("#") or "_" for log in logs]
    for name, count in Counter(names).items():
        if count > 1:
            raise UnbraidError(
                f"{count} logs would be named {name} in a link or cluster file; "
                "score them separately"
            )
    return names


def _from_corpus_files(
    files: list[File], logs: Sequence[LabelledLog], place: str
) -> Iterator[Prediction]:
    annotations, names = corpus_files.parse_annotations(*files), _names(logs)
    if len(logs) == 1 and list(annotations) == [corpus_files.log_name(files[0].path.name)]:
        annotations = dict(zip(names, annotations.values(), strict=True))  # No log is named.
    for name, log in zip(names, logs, strict=True):
        if name not in annotations:
            raise UnbraidError(
                f"{place}: nothing is predicted for {name}; open its lines with `{name}:`, "
                "or leave that log out"
            )
        annotation = annotations[name]
        annotation.check_inside(name, len(log.messages))
        if missing := set(log.judged) - {*annotation.parents, *annotation.clusters}:
            logger.warning("%s: %d lines of %s have no prediction", place, len(missing), name)
        if annotation.parents:
            yield Prediction.from_links(log, annotation.parents)
        else:
            yield Prediction.from_clusters(log, annotation.clusters)


def _from_rows(
    messages: Iterable[Message], logs: Sequence[LabelledLog], place: str
) -> Iterator[Prediction]:
    rows = {_key(row.channel, row.id): row for row in messages if isinstance(row, Row)}
    if any(row.link_source == "native" for row in rows.values()):
        logger.warning(
            "%s: some links are the platform's own; to test the model, split with --ignore-native",
            place,
        )
    for log in logs:
        keys = [_key(message.channel, message.id) for message in log.messages]
        indexes = {key: index for index, key in enumerate(keys)}
        links = {}
        for index in log.judged:
            if (row := rows.get(keys[index])) is None:
                raise UnbraidError(
                    f"{place}: has no row for message {log.messages[index].id} of {log.name}; "
                    "split the same files that are scored"
                )
            parent = indexes.get(_key(row.channel, row.parent_id or row.id), index)
            links[index] = (min(parent, index),)
        confidence = np.array([rows[key].confidence if key in rows else 1.0 for key in keys])
        yield replace(Prediction.from_links(log, links), confidence=confidence)


def _key(channel: str, id: str) -> tuple[str, ...]:
    """A line of a corpus log is the same message in its `.ascii.txt` and its `.raw.txt`."""
    line = _CORPUS_ID.fullmatch(id)
    return line.groups() if line else (channel, id)
