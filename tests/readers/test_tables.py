import io
import json
import zipfile
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from unbraid import Message, Row, UnbraidError, read
from unbraid.outputs import write_rows
from unbraid.readers import to_message

BIG = 1218000000000000001
CSV = "ID,Sent At,User,Message,Parent ID\n"
CSV += '2,2024-03-16 09:01,Zoë,"a, ""b""\nc",1.0\n1,2024-03-16 09:00,007,NA,-1\n'


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.encode("utf-8-sig"),
        CSV.replace("\n", "\r\n").encode("cp1252"),
        CSV.replace(",", "\t").replace("a\t", "a,").encode("utf-16"),
        "sep=;\n" + CSV.replace(",", ";").replace("a;", "a,"),
        "Kiln chat, March\n\n" + CSV + ",,,,\nTotal,,,,\n",
        CSV.replace(",", ", ").replace("a,  ", "a, "),
    ],
)
def test_csv_as_people_save_it(write, fields, notices, content):
    assert fields(write("kiln.csv", content), "channel id author text reply_to") == [
        ("kiln", "1", "007", "NA", None),
        ("kiln", "2", "Zoë", 'a, "b"\nc', "1"),
    ]
    assert "text=Message, author=User, time=Sent At" in notices.text


@pytest.mark.parametrize("separator", ",\t")
def test_a_table_of_irc_lines_is_a_table(write, fields, separator):
    rows = (
        "time,nick,text\n2024-03-16 09:00:00,wren,wren is now known as w\n" + "09:01,w,* hi\n" * 3
    )
    assert set(fields(write("a.txt", rows.replace(",", separator)), "kind")) == {"message"}


def test_an_upload_needs_only_text_and_may_ignore_a_column(fields):
    upload = io.BytesIO(b"id,text\n7,a\n7,b\n")
    assert fields(upload, "id text", columns={"id": ""}) == [("0", "a"), ("1", "b")]


def test_quotes_are_text_in_a_tsv_that_does_not_quote(write, fields):
    assert fields(write("a.tsv", 'user\ttext\na\t"so" he said\nb\t"open\n'), "text") == [
        '"so" he said',
        '"open',
    ]


@pytest.mark.parametrize(
    "stamp, expected",
    [
        *((f"1710622800{'0' * zeros}", "2024-03-16T21:00:00+00:00") for zeros in (0, 3, 6, 9)),
        ("2024-03-16T21:00:00.0000000+01:00", "2024-03-16T21:00:00+01:00"),
        ("2024-03-16 21:00:00 UTC", "2024-03-16T21:00:00+00:00"),
        ("Sat, 16 Mar 2024 21:00:00 -0530", "2024-03-16T21:00:00-05:30"),
        ("Sat Mar 16 21:00:00 +0000 2024", "2024-03-16T21:00:00+00:00"),
        ("March 16, 2024 at 9:00 PM", "2024-03-16T21:00:00"),
        ("16.03.2024 21.00", "2024-03-16T21:00:00"),
        ("3/16/24 9:00 pm", "2024-03-16T21:00:00"),
        ("2024年3月16日 下午9:00", "2024-03-16T21:00:00"),
        ("2024-03-16 9:00 PM EST", "2024-03-16T21:00:00"),
        ("Sat Mar 16 2024 21:00:00 GMT+0100 (CET)", "2024-03-16T21:00:00+01:00"),
        ("20240316210000", "2024-03-16T21:00:00"),
        ("20240316", "2024-03-16T00:00:00"),
        ("45367.875", "2024-03-16T21:00:00"),
        ("21:00", None),
        ("", None),
    ],
)
def test_stamps(write, fields, stamp, expected):
    assert fields(write("a.csv", f'time,text\n"{stamp}",hi\n'), "time") == [expected]


def test_a_late_date_decides_the_order_of_the_whole_column(write, fields):
    records = [{"date": day, "time": "09:00", "text": "a"} for day in ("03/04/2024", "03/16/2024")]
    for source in (write("a.json", records), iter(records)):
        assert fields(source, "time") == ["2024-03-04T09:00:00", "2024-03-16T09:00:00"]


def test_map_overrides_the_usual_names(write, cli):
    path = write("a.csv", "author,handle,words\nwrong,odile,hi\n")
    assert "--map text=COLUMN" in cli("read", path)[2]
    assert (
        "no column named nick"
        in cli("read", path, "--map", "text=words", "--map", "author=nick")[2]
    )
    status, output, _ = cli("read", path, "--map", "author=Handle", "--map", "text=words")
    assert (status, json.loads(output)["author"]) == (0, "odile")


@pytest.mark.parametrize(
    "layout",
    [
        lambda records: "\n\n".join(map(json.dumps, records)),
        lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
        json.dumps,
        lambda records: json.dumps({"message": "ok", "data": records}),
    ],
)
def test_json_layouts(write, fields, layout):
    records = [
        {"id": BIG, "author": {"id": 5, "name": "odile"}, "text": "a\ud800", "items": []},
        {"id": BIG + 1, "text": float("nan"), "user": "wren", "reply_to": BIG, "thread": BIG},
    ]
    assert fields(write("a.json", layout(records)), "id author person text reply_to thread") == [
        (str(BIG), "odile", "5", "a\ufffd", None, str(BIG)),
        (str(BIG + 1), "wren", "wren", "", str(BIG), str(BIG)),
    ]


@pytest.mark.parametrize("layout", [pd.DataFrame.to_json, lambda frame: frame.to_dict("list")])
def test_json_by_column(write, fields, layout):
    frame = pd.DataFrame({"user": ["odile", "wren"], "text": ["hot?", "yes"]})
    assert fields(write("a.json", layout(frame)), "author text") == [
        ("odile", "hot?"),
        ("wren", "yes"),
    ]


def test_a_count_that_passes_through_a_date_stays_a_count(fields):
    times = fields([{"ts": count, "text": "a"} for count in (20240100, 20240101)], "seconds")
    assert times == [20240100, 20240101]


def test_a_table_may_be_named_by_its_layout(write, fields):
    assert fields(write("a.txt", "text\nhi\n"), "text", format="CSV") == ["hi"]


def test_a_total_under_our_own_rows_is_no_row(tmp_path):
    write_rows([Row("a", "1", conversation_id="1")], path := tmp_path / "rows.csv")
    path.write_bytes(path.read_bytes() + b"Total,,,,,,,,,,1.0,\n")
    with pytest.raises(UnbraidError, match="line 3: has no id"):
        list(read(path))


def test_frames_and_parquet_keep_ids_and_zones(tmp_path, fields):
    times = pa.array([1710579600 * 10**9, None], pa.timestamp("ns", "Europe/Paris"))
    table = pa.table(
        {"id": [BIG, BIG + 1], "ts": times, "text": ["a", None], "parent": [None, BIG]}
    )
    pq.write_table(table, tmp_path / "a.parquet")
    pandas = table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    for source in (tmp_path / "a.parquet", table, pandas, pl.from_arrow(table).lazy()):
        assert fields(source, "id time text reply_to") == [
            (str(BIG), "2024-03-16T10:00:00+01:00", "a", None),
            (str(BIG + 1), None, "", str(BIG)),
        ]
    with pytest.raises(UnbraidError, match="lost digits"):
        list(read(table.to_pandas()))


def test_xlsx_with_a_title(tmp_path, fields):
    def cell(value):
        text = f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return text if isinstance(value, str) else f"<c><v>{value}</v></c>"

    rows = [["Kiln chat"], ["Id", "Date", "Nick", "Text"], [7, 45367.375, "odile", 12]]
    data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    parts = {
        "_rels/.rels": f'<Relationships><Relationship Id="w" Type="{office}/officeDocument" '
        'Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": f'<workbook xmlns:r="{office}"><sheets>'
        '<sheet name="A" sheetId="1" r:id="s"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": '<Relationships><Relationship Id="s" '
        f'Type="{office}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>',
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{data}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    for source in (path, io.BytesIO(path.read_bytes()), tmp_path):
        assert fields(source, "id time author text") == [
            ("7", "2024-03-16T09:00:00", "odile", "12")
        ]


def test_objects_in_memory_are_completed_and_left_unchanged(fields):
    given = [
        Message(text="b\ud800", time="2024-03-16T09:01"),
        {"text": "a", "time": datetime(2024, 3, 16)},
    ]
    assert fields(given, "id text") == [("1", "a"), ("0", "b\ufffd")]
    assert given[0] == Message(text="b\ud800", time="2024-03-16T09:01")
    assert fields([], "id") == []


def test_a_logs_order_survives_being_read_again(write, fields):
    messages = list(read(write("2024-03-16.log", "[09:05] <a> first\n[09:00] <b> second\n")))
    assert list(read(messages)) == messages
    assert fields([each.to_dict() for each in messages], "text") == ["first", "second"]


def test_one_message_for_live_use():
    expected = Message("", "7", "odile", datetime(2024, 3, 16, 9, tzinfo=UTC), "hi")
    assert to_message(b'{"ts": 1710579600, "nick": "odile", "text": "hi"}', "7") == expected
    for bad in ("{", "[]", {"nick": "odile"}, {"text": "a", "time": "soon"}, 5):
        with pytest.raises(UnbraidError):
            to_message(bad)


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
@example(text="x" * 100_000, author=None)
@given(text=st.text(), author=st.none() | st.text())
def test_our_own_rows_come_back_unchanged(tmp_path_factory, suffix, text, author):
    late, early = datetime(2024, 3, 17, tzinfo=UTC), datetime(2024, 3, 16)
    rows = [
        Row("a", "-1", author, late, text, conversation_id="-1", confidence=0.25),
        Row("a", "2.0", None, early, " =x\r\n", parent_id="-1", conversation_id="-1"),
    ]
    write_rows(rows, path := tmp_path_factory.mktemp("rows") / f"rows.{suffix}")
    assert list(read(path)) == list(read(rows)) == list(read(map(Row.to_dict, rows))) == rows
