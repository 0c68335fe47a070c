"""Containers, limits, and the rule that any bytes give messages or our own error."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unbraid import UnbraidError, read
from unbraid.readers import formats, json_cursor, limits

CASES = Path(__file__).parent / "cases"
SAMPLES = [p.read_bytes() for p in sorted(CASES.glob("[a-z]*")) if "expected" not in p.name]
SAMPLES.append(b'id,date,user,text,parent\n1,03/04/24 9:05,a,"b",\n2,1710579600,c,d,1\n')
LINE = b'{"author": "odile", "text": "hi"}\n'
LONG = "x" * (limits.MESSAGE_BYTES + 1)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "text"]), inner)
    ),
    max_leaves=3,
)


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def nested(depth):
    return '{"text": "[[[", "extra": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda data: zipped({"a/b.jsonl.gz": gzip.compress(data), "__MACOSX/b.jsonl": data}),
        lambda data: zipped({"inner.zip": zipped({"../../b.jsonl": data})}),
    ],
)
def test_containers_are_known_by_content(write, fields, pack):
    assert fields(write("export", pack(LINE)), "text") == ["hi"]
    assert fields(io.BytesIO(pack(LINE)), "text") == ["hi"]


def test_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"[09:00] <odile> hi\n")))
    status, output, _ = cli("read", "-")
    assert (status, json.loads(output)["id"]) == (0, "stdin:0")


BAD = {
    "empty.log": (b" \n", "is empty"),
    "binary.log": (bytes(range(256)) * 9, "is binary"),
    "chat.pickle": (pickle.dumps([{"text": "hi"}]), "is binary"),
    "prose.txt": ("Dear Odile,\nthe kiln is hot.\n", "no known chat format"),
    "named.txt": ("2024-03-16 09:00:00 Odile: hot?\n", "no known chat format"),
    "discord.txt": (
        "====\nGuild: Kiln\n====\n\n[3/16/2024 9:05 PM] odile\nso: hi\n",
        "format JSON",
    ),
    "feed.xml": ("<feed>\n<entry>hi</entry>\n</feed>\n", "no known chat format"),
    "messages.html": ('<!DOCTYPE html><div class="page_wrap">', "Machine-readable JSON"),
    "html.zip": (zipped({"a.html": "<html>", "a.css": "a {}"}), "HTML export"),
    "nothing.zip": (zipped({}), "holds no chat"),
    "none.json": ("[]", "holds no messages"),
    "broken.jsonl": (LINE + b'{"text": \n' + LINE, "line 2: is not valid JSON"),
    "cut.json": (b"[\n" + LINE + b",\n" + LINE, "cut short"),
    "cut.jsonl.gz": (gzip.compress(LINE * 99)[:-9], "cut short"),
    "cut.zip": (zipped({"a.jsonl": LINE})[:-9], "cut short"),
    "cut.parquet": (b"PAR1 and no more", "cut short"),
    "quote.csv": ('user,text\na,"open\nb,hi\n', "line 2: a quoted cell"),
    "ragged.csv": ("user,text\na,well, no\n", "line 2: has 3 cells"),
    "time.csv": ("time,text\nsoon,hi\n", "line 2: cannot read 'soon'"),
    "deep.jsonl": (nested(201), "deeper than the limit of 200"),
    "deep.json": (f"[{nested(200)}]", "deeper than the limit of 200"),
    "abyss.json": ("[" * 100_000, "deeper than the limit of 200"),
    "long.log": (f"<a> {LONG}", "10 MB"),
    "long.txt": (f"16/03/24, 09:00 - A: a\n{LONG}", "10 MB"),
    "long.csv": (f"user,text\na,{LONG}x", "10 MB"),
    "long.json": (f'[{{"text": "{LONG}"}}]', "10 MB"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_gets_one_line_and_spares_the_output(write, cli, name):
    content, cause = BAD[name]
    target = write("out.jsonl", "as it was")
    status, _, error = cli("read", write(name, content), "-o", target)
    assert (status, error.count("\n"), target.read_text()) == (2, 1, "as it was")
    assert name in error and cause in error


def test_a_missing_path_and_an_unknown_format(write, cli):
    assert "no such file" in cli("read", "missing.log")[2]
    with pytest.raises(UnbraidError, match="no such file"):
        list(read("<a> a chat in place of its path\n" * 500))
    assert "use one of" in cli("read", write("a.jsonl", LINE), "--format", "fax")[2]


def test_input_just_within_the_limits(write, fields):
    assert fields(write("a.jsonl", nested(200)), "text") == ["[[["]
    assert fields(write("a.json", [{"text": LONG[1:]}]), "text") == [LONG[1:]]


@pytest.mark.parametrize("pack", [bz2.compress, lambda data: zipped({"a": gzip.compress(data)})])
def test_a_bomb_is_refused_before_its_first_message(write, monkeypatch, pack):
    path = write("bomb", pack(b"<a> hi\n" * 500_000))
    assert next(read(path)).text == "hi"
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 10**6)
    with pytest.raises(UnbraidError, match="1,000 times"):
        next(read(path))


@given(st.lists(st.tuples(st.text(), JSON_VALUES), min_size=1), st.integers(1, 50), st.booleans())
def test_streamed_json_does_not_depend_on_where_chunks_end(records, chunk, is_indented):
    listed = [{"author": "a", "text": text, "extra": extra} for text, extra in records]
    data = json.dumps({"count": 12345.5, "messages": listed}, indent=1 if is_indented else None)
    with patch.object(json_cursor, "_CHUNK", chunk):
        found = [message.text for message in read(io.BytesIO(data.encode()))]
    assert found == [text for text, _ in records]


def assert_messages_or_our_error(data, format=None):
    with suppress(UnbraidError):
        messages = list(read(io.BytesIO(data), format=format))
        assert msgspec.json.decode(msgspec.json.encode(messages), type=list[type(messages[0])])
        assert len({(message.channel, message.id) for message in messages}) == len(messages)


@given(st.binary() | st.sampled_from(SAMPLES), st.sampled_from([None, *formats.NAMES]))
@settings(max_examples=300)
def test_any_bytes_in_any_format(data, format):
    assert_messages_or_our_error(data, format)


@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=False))
@settings(max_examples=400)
def test_damaged_exports(sample, random):
    data = bytearray(sample)
    for _ in range(random.randint(1, 3)):
        at, source = random.randrange(len(data) + 1), random.randrange(len(sample))
        pieces = [b"", b"9" * 20, b"0", b"\n", b'"', b"\xff", sample[source : source + 12]]
        data[at : at + random.choice([0, 1, 8])] = random.choice(pieces)
    assert_messages_or_our_error(bytes(data))


@given(st.sampled_from([each for each in SAMPLES if each.startswith(b"{")]), st.data())
@settings(max_examples=400)
def test_exports_with_values_of_the_wrong_type(sample, data):
    def slots(value):
        for key in range(len(value)) if isinstance(value, list) else value:
            yield value, key
            if isinstance(value[key], list | dict):
                yield from slots(value[key])

    text = sample.decode().replace("k=1\\x01", "")
    documents = [json.loads(part) for part in (text.splitlines() if text[1] == '"' else [text])]
    found = list(slots(documents))
    holder, key = found[data.draw(st.integers(0, len(found) - 1))]
    holder[key] = data.draw(JSON_VALUES)
    assert_messages_or_our_error("\n".join(map(json.dumps, documents)).encode())
