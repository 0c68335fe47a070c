import gzip
import zipfile

import pytest
from invented import chat
from tangled import as_lines, tangled

from unbraid.parallel import units


@pytest.fixture(autouse=True)
def small_units(monkeypatch):
    """About 400 messages, so that margins span several blocks."""
    monkeypatch.setattr(units, "UNIT_BYTES", 20_000)


@pytest.fixture(scope="package")
def long_chat(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "chat.jsonl"
    path.write_bytes(as_lines(tangled(2000) + tangled(30, 1, "#quiet") + tangled(500, 2, "#z")))
    return path


def irc_log(count, seed):
    lines = (f"[{each.time:%H:%M}] <{each.author}> {each.text}\n" for each in chat(count, seed)[0])
    return "".join(lines).encode()


@pytest.fixture(scope="package")
def many_files(tmp_path_factory):
    """Logs small and large, compressed and archived, of which several share a channel's name."""
    folder = tmp_path_factory.mktemp("many")
    files = {
        "a/help.log": irc_log(60, 0),
        "b/help.log": irc_log(60, 1),
        "c/help.log": irc_log(900, 2),
        "d/help.log.gz": gzip.compress(irc_log(200, 3)),
        "e/daily-2024-03-16.log": irc_log(150, 4),
        "e/daily-2024-03-17.log": irc_log(150, 5),
        "g/other.log": irc_log(300, 6),
        "h/table.jsonl": as_lines(tangled(80)),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    with zipfile.ZipFile(folder / "f.zip", "w") as archive:
        archive.writestr("help.log", irc_log(50, 7))
    return folder
