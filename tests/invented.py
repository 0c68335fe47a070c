"""Seeded, made-up chat whose true links are known."""

import random
from datetime import datetime, timedelta
from pathlib import Path

from unbraid import Message

NICKS = ["amara", "bjorn", "chidi", "dagny", "eitan", "farah", "goran", "hiroto", "ilse", "jomo"]
TOPICS = [
    ["wifi", "driver", "firmware", "router", "signal"],
    ["grub", "partition", "boot", "disk", "mount"],
    ["sound", "mixer", "speaker", "volume", "mute"],
    ["printer", "paper", "cups", "toner", "queue"],
    ["python", "import", "module", "script", "path"],
]


def chat(count, seed=0, channel="#help"):
    """(messages, each one's parent index): pairs of people taking turns, three pairs at a time."""
    chance = random.Random(seed)
    messages, parents, running = [], [], []
    time = datetime(2024, 3, 16, 9)
    for index in range(count):
        if not running or (len(running) < 3 and chance.random() < 0.3):
            busy = {nick for each in running for nick in each["people"]}
            people = chance.sample([nick for nick in NICKS if nick not in busy], 2)
            talk = {"people": people, "topic": chance.choice(TOPICS), "last": index}
            running.append(talk)
        else:
            talk = chance.choice(running)
            talk["people"].reverse()
        author, listener = talk["people"]
        text = " ".join(chance.sample(talk["topic"], 3))
        if talk["last"] == index:
            text += "?"
        elif chance.random() < 0.7:
            text = f"{listener}: {text}"
        time += timedelta(seconds=chance.randrange(40))
        messages.append(Message(channel, str(index), author, time, text))
        parents.append(talk["last"])
        talk["last"] = index
        if chance.random() < 0.12:
            running.remove(talk)
    return messages, parents


def write_annotated(stem, count, seed=0):
    """Write `<stem>.ascii.txt` and `<stem>.annotation.txt`, as the IRC corpus has them."""
    messages, parents = chat(count, seed)
    stem.parent.mkdir(parents=True, exist_ok=True)
    lines = (f"[{each.time:%H:%M}] <{each.author}> {each.text}\n" for each in messages)
    Path(f"{stem}.ascii.txt").write_text("".join(lines))
    links = (f"{parent} {child} -\n" for child, parent in enumerate(parents))
    Path(f"{stem}.annotation.txt").write_text("".join(links))
