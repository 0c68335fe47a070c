"""Chat as the pair tasks see it: speech only, with its answers kept apart from its messages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from unbraid.chat import Message
from unbraid.evaluation import LabelledLog
from unbraid.linking.native import without_native
from unbraid.metrics.conversations import components
from unbraid.pairs.timeline import channels

LARGEST_POST = 200  # Comments under one Reddit post.
_POST = "t3_"  # How the id of a Reddit post begins.


class Labelled(Struct, gc=False):
    message: Message
    """With the platform's replies and threads hidden."""
    parents: tuple[int, ...] = ()
    """How many messages back each one that it answers lies; 0 if it is known to answer none."""
    conversation: int | None = None
    """A label that holds within its channel."""
    judged: bool = True
    """False for the context that comes before an annotated stretch."""


def true_labels(logs: Iterable[LabelledLog], largest_post: int) -> Iterator[Labelled]:
    """Each log becomes a channel of its own, as its labels say nothing of any other log."""
    for log in logs:
        kept = _kept(log.messages, largest_post)
        place = {index: at for at, index in enumerate(kept)}
        conversations, judged = log.conversations() or _reply_trees(log), set(log.judged)
        for at, index in enumerate(kept):
            parents = (place.get(each) for each in log.parents.get(index, ()))
            yield Labelled(
                replace(without_native(log.messages[index]), channel=log.name),
                tuple(at - each for each in parents if each is not None),
                conversations.get(index),
                index in judged,
            )


def heuristic_labels(messages: Iterable[Message], largest_post: int) -> Iterator[Labelled]:
    """The paper's stand-in for labels: every message is answered by the next."""
    for channel in channels(messages):
        for at, index in enumerate(_kept(channel, largest_post)):
            yield Labelled(without_native(channel[index]), (1,) if at else ())


def _kept(messages: Sequence[Message], largest_post: int) -> list[int]:
    """All speech but Reddit's posts, its top-level comments and its oversized posts' comments."""
    sizes = Counter(each.thread for each in messages if each.id != each.thread)

    def is_dropped(message: Message) -> bool:
        post = message.thread or ""
        return post.startswith(_POST) and (
            post in (message.id, message.reply_to) or sizes[post] > largest_post
        )

    return [
        at for at, each in enumerate(messages) if each.kind != "system" and not is_dropped(each)
    ]


def _reply_trees(log: LabelledLog) -> dict[int, int]:
    """Where a platform records replies but no threads, each tree of replies is a thread."""
    trees = components(log.parents, len(log.messages)).tolist()
    return {at: trees[at] for child, parents in log.parents.items() for at in (child, *parents)}
