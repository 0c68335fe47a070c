import gzip
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from invented import chat
from tangled import as_lines, tangled

import unbraid
from unbraid import UnbraidError

EXAMPLE = Path("examples/help-channel.log")


def dicts(rows):
    return [row.to_dict() for row in rows]


@pytest.mark.parametrize("options", [{}, {"ignore_native": True, "look_ahead": False}])
def test_a_list_gives_the_rows_of_split(client, options):
    messages = tangled(150)
    answer = client.post("/split", params=options, json={"messages": dicts(messages)})
    assert answer.json()["rows"] == dicts(unbraid.split(messages, **options))


def test_an_upload_gives_the_rows_of_split(client):
    name = f"../{EXAMPLE.name}"
    answer = client.post("/export/rows", params={"name": name}, content=EXAMPLE.read_bytes())
    assert answer.json()["rows"] == dicts(unbraid.split(EXAMPLE))


def test_an_upload_keeps_its_readers_notices(client):
    export = gzip.compress(b"nick,body\namara,hello\n")
    answer = client.post("/export/rows", params={"name": "a.csv.gz"}, content=export).json()
    assert "author=nick" in answer["notices"][0]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/export/rows?name=photo.png", b"\x89PNG\r\n\x1a\n\x00\x00", "photo.png"),
        ("/export/rows?date_order=x", b"", "date_order"),
        ("/split", b'{"messages": ["examples/help-channel.log"]}', "$.messages[0]"),
        ("/split", b"[" * 100_000, "body"),
        ("/live/messages", b'{"author": "amara"}', "text"),
        ("/live/messages", b'{"text": "a", "time": "soon"}', "$.time"),
        ("/live/messages", b'{"text": "\xff"}', "body"),
    ],
    ids=range(7),
)
def test_bad_input_gets_one_line_with_its_cause(client, path, body, cause):
    answer = client.post(path, content=body)
    assert (answer.status_code, cause in answer.json()["detail"]) == (422, True)


def test_a_body_over_the_limit_is_refused_with_or_without_a_length(client):
    for body in (b" " * 5_000_001, iter([b" " * 1_000_000] * 6)):
        answer = client.post("/export/rows", content=body)
        assert (answer.status_code, "5 MB" in answer.json()["detail"]) == (413, True)
    assert client.post("/live/messages", json={"text": "a" * 10**6}).status_code == 413


def test_a_chat_over_the_limit_is_refused(monkeypatch):
    from unbraid.service import jobs

    monkeypatch.setattr(jobs, "MESSAGES", 10)
    with pytest.raises(UnbraidError, match="limit of 10 messages"):
        jobs.Job(lambda body: chat(11)[0], "fast", jobs.Linking()).answer(b"")


def test_clients_at_once_lose_and_double_nothing(client):
    channels = [tangled(20, seed, f"#a/b?{seed}") for seed in range(4)]

    def send(messages):
        return [client.post("/live/messages", json=each).json() for each in dicts(messages)]

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(send, channels * 2))
    results = [unbraid.split(channel, look_ahead=False) for channel in channels]
    assert answers == list(map(dicts, results)) * 2
    for talk in results[0].conversations:
        place = {"channel": talk.channel, "id": talk.rows[-1].id}
        assert client.get("/live/conversation", params=place).json()["rows"] == dicts(talk)
    assert client.get("/live/conversation", params={"id": "unheard of"}).status_code == 404


def test_live_messages_are_answered_during_a_large_job_whose_worker_then_dies(service):
    client = service.client
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(client.post, "/export/rows", content=as_lines(chat(25_000)[0]))
        for _ in range(30):
            assert client.post("/live/messages", json={"text": "hello"}).is_success
        assert not job.done()
        for worker in psutil.Process(service.process.pid).children():
            worker.kill()
        assert job.result().status_code == 503
    assert client.post("/split", json={"messages": []}).json()["rows"] == []


def test_channels_are_limited_and_kept_and_nothing_else_is_kept_or_logged(start, tmp_path):
    arguments = ["--max-channels", "1", "--state", tmp_path / "state"]
    secret = {"channel": "one", "id": 1, "text": "confidential"}
    (scratch := tmp_path / "scratch").mkdir()
    with start(*arguments, TMPDIR=str(scratch)) as first:
        row = first.client.post("/live/messages", json=secret).json()
        first.client.post("/live/messages", json=secret | {"time": "confidential"})
        assert first.client.post("/export/rows", content=b"[10:00] <a> confidential").is_success
    assert (first.log, list(scratch.iterdir())) == ("", [])
    with start(*arguments) as second:
        add = lambda **changes: second.client.post("/live/messages", json=secret | changes)  # noqa: E731
        assert add(text="changed").json() == row
        assert add(channel="two").status_code == 429
        assert second.client.delete("/live/channel", params={"channel": "one"}).is_success
        assert add(channel="two").is_success


def test_schemathesis_finds_nothing(service, tmp_path):
    pytest.importorskip("schemathesis")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json"]
    command += ["--max-examples", "10", "--seed", "0", "--phases", "coverage,fuzzing"]
    # Arbitrary bytes fit the schema of an upload, but are no chat.
    command += ["--exclude-checks", "positive_data_acceptance"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stdout
