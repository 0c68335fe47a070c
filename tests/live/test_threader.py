import random
import sqlite3
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from invented import chat
from msgspec.structs import replace
from tangled import tangled

import unbraid
from unbraid import Threader, UnbraidError
from unbraid.live.state import State


def without_look_ahead(messages):
    return unbraid.split(messages, look_ahead=False).rows


def test_live_rows_are_those_of_split_across_restarts(tmp_path):
    messages, rows = tangled(1000), []
    for start, stop in [(0, 1), (1, 90), (90, 900), (900, 1000)]:
        with Threader(state=tmp_path / "state") as threader:
            rows += map(threader.add, messages[start:stop])
    assert rows == without_look_ahead(messages)


@pytest.mark.parametrize("warm_channels", [2, 3])
def test_interleaved_channels_are_those_of_split(warm_channels):
    channels = [tangled(70, seed, f"#{seed}") for seed in range(3)]
    turns = [source for source in map(iter, channels) for _ in range(70)]
    random.Random(0).shuffle(turns)
    threader = Threader(warm_channels=warm_channels)
    rows = [threader.add(next(source)) for source in turns]
    expected = [row for channel in channels for row in without_look_ahead(channel)]
    assert sorted(rows, key=lambda row: row.channel) == expected


@pytest.mark.parametrize("warm_channels", [1, 3])
def test_many_at_once_get_the_rows_of_one_at_a_time(warm_channels):
    chance = random.Random(warm_channels)
    channels = [iter(tangled(100, seed, f"#{seed}")) for seed in range(3)]
    messages = [next(channels[turn]) for turn in chance.sample(range(3), 300, counts=[100] * 3)]
    for at in range(10, 300, 15):  # Repeats, and messages with no id.
        messages.insert(at, replace(messages[at - 3], id=chance.choice(["", messages[at - 3].id])))
    threader = Threader(warm_channels=warm_channels)
    rows = [*threader.add_all(messages[:60]), *threader.add_all(iter(messages[60:]))]
    assert rows == list(map(Threader().add, messages))


def test_a_malformed_message_stops_all_that_come_with_it():
    threader = Threader()
    with pytest.raises(UnbraidError):
        threader.add_all([*tangled(200), "{oops"])
    assert threader.count_channels() == 0


def test_a_repeated_id_gets_its_first_answer_and_changes_nothing():
    messages, threader, rows = tangled(60), Threader(), []
    for message in messages:
        rows.append(threader.add(message))
        again = replace(messages[len(rows) // 2], text="something else")
        assert threader.add(again) == rows[len(rows) // 2]
    assert rows == without_look_ahead(messages)


def test_a_caller_cannot_change_an_answer():
    threader = Threader()
    threader.add({"id": 1, "text": "hello"}).conversation_id = "changed"
    assert threader.add({"id": 1, "text": "hello"}).conversation_id == "1"


def test_late_undated_and_unnamed_messages_are_placed_as_they_come():
    threader = Threader()
    stamps = ["2024-03-16T10:00:00Z", "2020-01-01T00:00:00", None, 1710583260]
    rows = [threader.add({"author": "amara", "text": "same", "time": each}) for each in stamps]
    ids = [row.id for row in rows]
    assert len(set(ids)) == 4
    assert all(row.parent_id in (None, *ids[:at]) for at, row in enumerate(rows))


def test_a_conversation_so_far():
    threader = Threader()
    rows = [threader.add(message) for message in tangled(80)]
    for expected in unbraid.Result(rows).conversations:
        assert threader.conversation(expected.rows[-1].id, "#help") == expected
    with pytest.raises(KeyError):
        threader.conversation("0", "#other")


def test_a_forgotten_channel_leaves_no_trace(tmp_path):
    with Threader(state=tmp_path / "state") as threader:
        threader.add({"channel": "kept", "id": 1, "text": "public"})
        threader.add({"channel": "gone", "id": 1, "text": "confidential"})
        threader.forget("gone")
        assert threader.count_channels() == 1
        assert threader.add({"channel": "gone", "id": 1, "text": "new"}).text == "new"
        assert not any(b"confidential" in file.read_bytes() for file in tmp_path.iterdir())
    assert (tmp_path / "state").stat().st_mode & 0o077 == 0


def test_idle_channels_take_no_memory():
    threader = Threader(warm_channels=2)

    def used_after(numbers):
        for number in numbers:
            threader.add({"channel": str(number), "id": 1, "text": "hello"})
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before, after = used_after(range(20)), used_after(range(20, 80))
    finally:
        tracemalloc.stop()
    assert after - before < 400_000  # Caches fill a little. Sixty warm channels take over 1 MB.


def test_a_failed_save_leaves_the_channel_as_it_was(monkeypatch):
    messages, threader = tangled(30), Threader()
    rows = [threader.add(message) for message in messages[:20]]
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(State, "save", lambda self, rows: 1 / 0)
        threader.add(replace(messages[20], id="lost", kind="message"))
    assert rows + [threader.add(each) for each in messages[20:]] == without_look_ahead(messages)


def test_threads_share_a_threader():
    channels, threader = [chat(25, seed, f"#{seed}")[0] for seed in range(3)], Threader()
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda channel: list(map(threader.add, channel)), channels))
    assert found == list(map(without_look_ahead, channels))


def write_database(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_state_of_format_1_opens(tmp_path):
    write_database(tmp_path / "state", Path(__file__).with_name("state-1.sql").read_text())
    with Threader(state=tmp_path / "state") as threader:
        row = threader.add({"channel": "#help", "id": 3, "text": "thanks", "reply_to": 2})
        assert [each.id for each in threader.conversation(row.id, "#help")] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_text("my notes\n" * 50), "cannot be used as live state"),
        (lambda path: write_database(path, "CREATE TABLE mine (a)"), "is not unbraid's"),
        (
            lambda path: (
                Threader(state=path).close(),
                write_database(path, "PRAGMA user_version = 99"),
            ),
            "upgrade unbraid",
        ),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, make, cause):
    make(path := tmp_path / "state")
    before = path.read_bytes()
    with pytest.raises(UnbraidError, match=cause):
        Threader(state=path)
    assert path.read_bytes() == before


def test_one_state_serves_one_threader(tmp_path):
    Threader(state=tmp_path / "state").close()
    with Threader(state=tmp_path / "state"), pytest.raises(UnbraidError, match="in use"):
        Threader(state=tmp_path / "state")
