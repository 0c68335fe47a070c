"""A recipe's sources, read."""

from collections.abc import Iterator
from itertools import groupby

from unbraid.chat import Message
from unbraid.errors import UnbraidError
from unbraid.evaluation import LabelledLog, load_labelled
from unbraid.linking.native import without_native
from unbraid.readers import read
from unbraid.training.recipe import Source, expand
from unbraid.training.reweaving import rewoven


def labelled_logs(source: Source) -> list[LabelledLog]:
    logs = [log for log in load_labelled(expand(source.paths)) if source.wants(log.name)]
    if not logs:
        raise UnbraidError(f"{source.paths[0]}: no labelled channel is chosen; check the recipe")
    return rewoven(logs, source.reweave) if source.reweave else logs


def channels(source: Source) -> Iterator[list[Message]]:
    for path in expand(source.paths):
        for channel, messages in groupby(read(path), lambda message: message.channel):
            if source.wants(channel):
                chat = list(messages)[-(source.last or 0) :]
                yield list(map(without_native, chat)) if source.ignore_native else chat
