"""Clients that add live messages to `unbraid serve` on loopback, each to a channel of its own."""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlencode

import cyclopts
import msgspec
import numpy as np
from chats import records
from running import request, serving

from unbraid.loading import DEFAULT_MODEL

MOST_A_SECOND = 2000


def main(clients: int = 32, seconds: int = 60, upload: int = 0, model: str = DEFAULT_MODEL) -> None:
    """`upload` is the number of messages in an export that is untangled meanwhile."""
    chat = list(records(MOST_A_SECOND * seconds))
    share = len(chat) // clients
    channels = [
        [record | {"channel": f"#{number}"} for record in chat[number * share :][:share]]
        for number in range(clients)
    ]
    export = msgspec.json.Encoder().encode_lines(records(upload))
    with serving(f"--model={model}") as (server, address):
        measure(server.cpu_times, address, channels, seconds, export)


def measure(cpu_times, address, channels, seconds, export) -> None:
    started, cpu = time.perf_counter(), sum(cpu_times()[:2])
    with ThreadPoolExecutor(len(channels) + 1) as pool:
        job = export and pool.submit(ask, HTTPConnection(address), "/export/rows", export)
        sent = list(pool.map(lambda each: send(address, each, started + seconds), channels))
        wall, cpu = time.perf_counter() - started, sum(cpu_times()[:2]) - cpu
    rows, waits = zip(*(answer for answers in sent for answer in answers), strict=True)
    given, kept = Counter(map(key, rows)), Counter(map(key, fetched(address, rows)))
    print(f"{len(rows):,} live messages with no error, {len(rows) / wall:.0f} a second")
    print(f"the server's CPU time: {1000 * cpu / len(rows):.2f} ms a message")
    print(
        "wait: median {:.0f} ms, 99th percentile {:.0f} ms".format(
            *1000 * np.percentile(waits, [50, 99])
        )
    )
    print(f"lost: {(given - kept).total()}, doubled: {(kept - given).total()}")
    if job:
        print(f"the upload gave {len(job.result()['rows']):,} rows")


def send(address, channel, deadline) -> list[tuple[dict, float]]:
    connection, answers = HTTPConnection(address, timeout=60), []
    for record in channel:
        if (asked := time.perf_counter()) > deadline:
            break
        row = ask(connection, "/live/messages", msgspec.json.encode(record))
        assert row["id"] == record["id"]
        answers.append((row, time.perf_counter() - asked))
    return answers


def fetched(address, rows):
    connection = HTTPConnection(address, timeout=60)
    for channel, id in {(row["channel"], row["conversation_id"]) for row in rows}:
        query = urlencode({"channel": channel, "id": id})
        yield from ask(connection, f"/live/conversation?{query}")["rows"]


def ask(connection, path, body=None) -> dict:
    return msgspec.json.decode(request(connection, path, body).read())


def key(row) -> tuple:
    return tuple(row.values())


cyclopts.run(main)
