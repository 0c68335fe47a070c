"""Made-up chat with everything that linking has to keep straight."""

import random

import msgspec
from invented import chat


def tangled(count, seed=0, channel="#help"):
    """Messages with system lines, and native replies and threads that reach any way back."""
    chance = random.Random(seed)
    messages, _ = chat(count, seed, channel)
    for at, message in enumerate(messages[1:], 1):
        if chance.random() < 0.08:
            message.kind = "system"
        if chance.random() < 0.08:
            message.reply_to = str(chance.choice([*range(at), at + 1]))
        if chance.random() < 0.1:
            root = messages[chance.randrange(0, at, 50)]
            message.thread = root.thread = root.thread or root.id
    return messages


def as_lines(messages):
    return msgspec.json.Encoder().encode_lines([message.to_dict() for message in messages])
