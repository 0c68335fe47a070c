"""How much of a conversation a search returns, by the way in which the chat was chunked.

All logs share one BM25 index. The query is a gold conversation's first message. Chunks are read
best first until the token budget is spent; the score is the share of the conversation's other
messages that were read, averaged over conversations. System lines are left out throughout.
"""

from collections.abc import Callable
from itertools import groupby
from pathlib import Path

import cyclopts
import numpy as np
from gold import gold_rows
from msgspec.structs import asdict
from sklearn.feature_extraction.text import CountVectorizer

import unbraid
from unbraid import Message, Row
from unbraid.chat import spoken_conversations
from unbraid.evaluation import load_labelled
from unbraid.loading import DEFAULT_MODEL
from unbraid.outputs.chunks import MAX_TOKENS, Chunk, chunks, estimate_tokens

BUDGETS = (256, 512, 1024, 2048)


def main(model: str = DEFAULT_MODEL, logs: Path = Path("data/irc-disentanglement/test")) -> None:
    labelled = load_labelled([logs])
    gold = [row for log in labelled for row in gold_rows(log).values()]
    talks = [t for t in spoken_conversations(gold) if len(t) > 1 and not t.rows[0].parent_id]
    predicted = [row for log in labelled for row in unbraid.split(log.messages, model)]
    judged = {row.id for row in gold if row.kind != "system"}
    messages = [m for log in labelled for m in log.messages if m.id in judged]
    methods = {
        **{f"fixed windows of {n} tokens": windows(messages, n) for n in (128, 256, 512, 1024)},
        **{f"time gaps of {n} min": time_gaps(messages, n) for n in (1, 2, 5)},
        f"conversations, `{model}`": list(chunks(row for row in predicted if row.id in judged)),
        "conversations, gold": list(chunks(gold)),
    }
    sizes = {m.id: estimate_tokens(f"{m.author}: {m.text}") + 1 for m in messages}
    print(f"{len(talks)} queries\n\n| chunks | {' | '.join(map(str, BUDGETS))} |\n|-|-|-|-|-|")
    for name, pieces in methods.items():
        search = bm25([piece.text for piece in pieces])
        shares = []
        for first, *rest in talks:
            ranked = (key for place in search(first.text) for key in pieces[place].message_ids)
            cost = costs(ranked, sizes)
            shares.append([np.mean([cost.get(r.id, np.inf) <= b for r in rest]) for b in BUDGETS])
        print(f"| {name} | {' | '.join(f'{share:.1f}' for share in 100 * np.mean(shares, 0))} |")


def costs(ranked, sizes: dict[str, int]) -> dict[str, int]:
    """The tokens spent by the time that each message has been read."""
    cost, spent = {}, 0
    for key in ranked:
        spent += sizes[key]
        if spent > BUDGETS[-1]:
            break
        cost.setdefault(key, spent)
    return cost


def bm25(texts: list[str], k1: float = 1.2, b: float = 0.75) -> Callable[[str], np.ndarray]:
    vectorizer = CountVectorizer()
    weights = vectorizer.fit_transform(texts).astype(float).tocoo()  # [chunk, word]
    lengths = np.bincount(weights.row, weights.data, len(texts))
    spread = np.bincount(weights.col)
    rarity = np.log1p((len(texts) - spread + 0.5) / (spread + 0.5))
    damping = k1 * (1 - b + b * lengths / lengths.mean())
    weights.data *= rarity[weights.col] * (k1 + 1) / (weights.data + damping[weights.row])
    index = weights.tocsr()
    return lambda query: np.argsort(
        -index @ vectorizer.transform([query]).toarray()[0], stable=True
    )


def windows(messages: list[Message], size: int) -> list[Chunk]:
    return packed([list(log) for _, log in groupby(messages, lambda m: m.channel)], size)


def time_gaps(messages: list[Message], minutes: int) -> list[Chunk]:
    runs: list[list[Message]] = []
    for before, message in zip([None, *messages], messages, strict=False):
        same_log = before and before.channel == message.channel
        if not same_log or seconds(message) - seconds(before) >= 60 * minutes:
            runs.append([])
        runs[-1].append(message)
    return packed(runs, MAX_TOKENS)


def seconds(message: Message) -> float:
    return message.time.timestamp() if message.time else message.clock


def packed(runs: list[list[Message]], size: int) -> list[Chunk]:
    """Each run cut into consecutive chunks of at most `size` tokens."""
    rows = []
    for run in runs:
        room = 0
        for message in run:
            needed = estimate_tokens(f"{message.author}: {message.text}") + 1
            if needed > room:
                first, room = message, size
            room -= needed
            rows.append(Row(**asdict(message), conversation_id=first.id))
    return list(chunks(rows, max_tokens=10**9))


if __name__ == "__main__":
    cyclopts.run(main)
