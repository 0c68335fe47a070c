import os
import subprocess
import sys
import time

import psutil
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

import unbraid
from unbraid import Message, UnbraidError
from unbraid.linking.linker import speech
from unbraid.linking.scoring import Reach
from unbraid.parallel import Job, Workers, link_in_parallel, pools
from unbraid.parallel.blocks import blocks
from unbraid.parallel.units import Share, units
from unbraid.readers import Options

REACH = Reach(window=2, look_ahead=1, behind=5, ahead=3)


@given(st.lists(st.sampled_from(["message", "system"]), max_size=40), st.integers(1, 300))
def test_blocks_hold_each_message_once_with_full_margins(kinds, size):
    messages = [Message(id=str(at), kind=kind) for at, kind in enumerate(kinds)]
    spoken, done = speech(messages), []
    for block in blocks(messages, REACH, size):
        start, stop = len(speech(done)), len(speech(done := done + block.messages))
        assert block.seen == spoken[max(start - 5, 0) : stop + 3]
        assert block.seen[block.own] == spoken[start:stop]
    assert done == messages


@pytest.mark.parametrize(("ignore_native", "look_ahead"), [(True, True), (False, False)])
def test_blocks_give_the_rows_of_one_pass(long_chat, ignore_native, look_ahead):
    job = Job.of("fast", Options(), ignore_native, look_ahead)
    expected = unbraid.split(long_chat, "fast", ignore_native=ignore_native, look_ahead=look_ahead)
    assert list(link_in_parallel(long_chat, job, Workers(1))) == expected.rows


def test_processes_give_the_rows_of_one(long_chat):
    rows = unbraid.split(long_chat, "fast").rows
    assert unbraid.split(rows, "fast", jobs=2).rows == rows


def test_workers_read_their_own_small_files(many_files):
    shares = [unit for unit in units(many_files, Options(), REACH) if isinstance(unit, Share)]
    files = [file for share in shares for group in share.groups for file in group.files]
    assert "".join(file.path.parent.name for file in files) == "abdeegh"


def test_many_files_give_the_output_and_notices_of_one_process(cli, many_files):
    alone = cli("split", many_files, "--jobs", 1)
    assert "help (5)" in alone[1]
    assert cli("split", many_files, "--jobs", 2) == alone


@pytest.mark.parametrize("jobs", [1, 2])
def test_parts_hold_the_rows_in_order(cli, many_files, tmp_path, jobs):
    folder = tmp_path / "rows.parquet"
    folder.mkdir()
    (folder / "part-99999999.parquet").write_text("from an earlier run")
    assert cli("split", many_files, "--jobs", jobs, "--partitioned", "-o", folder)[0] == 0
    assert len(list(folder.iterdir())) > 1
    expected = [row.to_dict() for row in unbraid.split(many_files)]
    assert pyarrow.parquet.read_table(folder).to_pylist() == expected


def test_parts_replace_no_other_folder(cli, long_chat, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    status, _, error = cli("split", long_chat, "--partitioned", "-o", tmp_path)
    assert (status, "already there" in error) == (2, True)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_small_input_starts_no_process(cli, monkeypatch):
    monkeypatch.delattr(pools, "processes")
    assert cli("split", "examples/help-channel.log", "--jobs", 8)[0] == 0


def test_files_without_messages_are_refused_as_by_one_process(cli, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("author,time,text\n")
    status, _, error = cli("split", tmp_path, "--jobs", 2)
    assert (status, "holds no messages" in error) == (2, True)


def test_bad_settings_are_refused(long_chat):
    with pytest.raises(UnbraidError, match="1 or more"):
        unbraid.split(long_chat, jobs=0)
    with pytest.raises(UnbraidError, match="name or folder"):
        unbraid.split(long_chat, unbraid.load_model(), jobs=2)
    with pytest.raises(UnbraidError, match="nowhere: is not a model"):
        unbraid.split(long_chat, "nowhere", jobs=2)
    with pytest.raises(UnbraidError, match="another model"):
        Job("fast", b"other", Options(), False, True).model()


def test_a_dead_worker_is_an_error():
    with pytest.raises(UnbraidError, match="died"), pools.processes(1) as pool:
        pool.submit(os._exit, 1).result()


def test_a_worker_ends_with_its_killed_parent():
    script = (
        "import os, time; from unbraid.parallel.pools import processes\n"
        "with processes(1) as pool:\n"
        "    print(pool.submit(os.getpid).result(), flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        started = time.monotonic()
        parent.stdout.read()  # Ends once no process holds the pipe.
    assert time.monotonic() - started < 30, worker
