"""Messages to rows, a block at a time."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from unbraid.chat import Message, Row
from unbraid.linking.decoding import Decoder, Decoding
from unbraid.linking.native import ignoring_native
from unbraid.linking.scoring import Model, ScoreStream
from unbraid.linking.stretch import Array

BLOCK = 1024


def link(
    messages: Iterable[Message],
    model: Model,
    *,
    ignore_native: bool = False,
    look_ahead: bool = True,
    decoder: Decoding = "conversation",
    block: int = BLOCK,
) -> Iterator[Row]:
    """One row for each message, in order. Each channel's messages come together and in order."""
    if ignore_native:
        plain = partial(link, model=model, look_ahead=look_ahead, decoder=decoder, block=block)
        yield from ignoring_native(plain, messages)
        return
    scores = ScoreStream(model, look_ahead)
    links = Decoder(model.scorer.reach.window, decoder)
    stream = iter(messages)
    waiting: deque[Message] = deque()
    last = False
    while not last:
        arrived = list(islice(stream, block))
        last = len(arrived) < block
        waiting += arrived
        probabilities = scores.feed(speech(arrived), last)
        yield from links.decode(_take(waiting, len(probabilities)), probabilities)


def score(spoken: Sequence[Message], model: Model, look_ahead: bool = True) -> Array:
    """[message, candidate] probabilities for the whole of some speech."""
    stream = ScoreStream(model, look_ahead)
    blocks = [stream.feed(spoken[at : at + BLOCK]) for at in range(0, len(spoken), BLOCK)]
    return np.concatenate([*blocks, stream.feed([], last=True)])


def speech(messages: Iterable[Message]) -> list[Message]:
    """What a policy reads. A system line answers nothing and is never answered."""
    return [message for message in messages if message.kind != "system"]


def _take(waiting: deque[Message], scored: int) -> list[Message]:
    """The first `scored` messages of speech, with the system lines among and after them."""
    ready = []
    while waiting and (scored or waiting[0].kind == "system"):
        ready.append(waiting.popleft())
        scored -= ready[-1].kind != "system"
    return ready
