"""A real scheduler and real workers, on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from itertools import islice

import pyarrow.parquet
import pytest

import unbraid
from unbraid.api import split_rows
from unbraid.parallel import Workers, pools
from unbraid.readers import Options

distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, and two workers' processes."""
    folder = tmp_path_factory.mktemp("cluster")
    contact = folder / "scheduler.json"
    with ExitStack() as running:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = running.enter_context(
                subprocess.Popen([*command, "--scheduler-file", contact], cwd=folder)
            )
            running.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        deadline = time.monotonic() + 60
        while not (contact.exists() and contact.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


def test_workers_read_and_write_their_own_files(cli, cluster, many_files, tmp_path, monkeypatch):
    monkeypatch.chdir(many_files)
    output = tmp_path / "rows.parquet"
    assert cli("split", ".", "--scheduler", cluster[0], "--partitioned", "-o", output)[0] == 0
    expected = [row.to_dict() for row in unbraid.split(".")]
    assert pyarrow.parquet.read_table(output).to_pylist() == expected


def test_a_workers_error_names_the_file(cli, cluster, tmp_path):
    (tmp_path / "good.log").write_text("[10:00] <amara> hello\n")
    (tmp_path / "bad.jsonl").write_text('{"author": "a", "text": "b", "time": "soon"}\n')
    status, _, error = cli("split", tmp_path, "--scheduler", cluster[0])
    assert (status, error.count("\n"), "bad.jsonl, record 1" in error) == (2, 1, True)


def test_a_worker_killed_half_way_changes_nothing(cluster, long_chat):
    address, workers = cluster
    source = [long_chat, "examples/help-channel.log"]
    stream = split_rows(source, Options(), "fast", Workers(scheduler=address))
    rows = list(islice(stream, 500))
    workers[0].kill()
    assert [*rows, *stream] == unbraid.split(source, "fast").rows


def test_an_address_without_a_scheduler_is_refused(cli, long_chat, monkeypatch):
    monkeypatch.setattr(pools, "PATIENCE", 0.5)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*unheard.getsockname())
        status, _, error = cli("split", long_chat, "--scheduler", address)
    assert (status, error.count("\n"), "no Dask scheduler" in error) == (2, 1, True)
