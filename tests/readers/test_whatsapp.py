import zipfile

import pytest

from unbraid import UnbraidError, read


@pytest.mark.parametrize(
    "header",
    [
        "16/03/2024, 21:05 - ",
        "3/16/24, 9:05\u202fPM - ",
        "16/3/24 9:05\xa0p.\xa0m. - ",
        "[16.03.24, 21:05:00] ",
        "16.3.2024 klo 21.05 - ",
        "16.03.24, 9:05 abends - ",
        "2024/3/16 下午9:05 - ",
        "2024. 3. 16. 오후 9:05 - ",
        "[2024-03-16 21:05:00] ",
        "16-03-24 21:05:00: ",
        "3/16/24, 9:05:00 PM: ",
    ],
)
def test_locales(write, fields, header):
    path = write("WhatsApp Chat with Kiln.txt", f"{header}Odile: a: b\n\nc\n")
    assert fields(path, "channel author time text") == [
        ("Kiln", "Odile", "2024-03-16T21:05:00", "a: b\n\nc")
    ]


def test_open_date_order_is_reported_and_can_be_settled(write, fields, notices):
    path = write("a.txt", "03/04/2024, 08:10 - Odile: a\n04/04/2024, 08:10 - Wren: b\n")
    assert fields(path, "time")[0].startswith("2024-04-03")
    assert "--date-order mdy" in notices.text
    notices.clear()
    assert fields(path, "time", date_order="mdy")[0].startswith("2024-03-04")
    assert not notices.text


@pytest.mark.parametrize("days", [("03/04/24", "03/04/24"), ("16/03/24", "17/04/24")])
def test_date_order_that_is_known_or_harmless_goes_unsaid(write, fields, notices, days):
    assert len(fields(write("a.txt", "".join(f"{day}, 08:10 - A: a\n" for day in days)), "id")) == 2
    assert not notices.text


def test_an_impossible_date_order_is_refused(write):
    with pytest.raises(UnbraidError, match=r"line 1.*--date-order"):
        list(read(write("a.txt", "16/03/24, 08:10 - A: a\n"), date_order="mdy"))


def test_android_notices_media_and_pasted_lines(write, fields):
    entries = [
        'Odile changed the subject to "Kiln: firings"',
        "Odile: <Medien ausgeschlossen>",
        "Odile: IMG-20240316-WA0001.jpg (file attached)\nmy mug",
        "Odile: <sigh>",
        "Wren: she said\n[15/03/2024, 09:00] Pia: no",
    ]
    path = write("a.txt", "".join(f"16/03/2024, 09:00 - {entry}\n" for entry in entries))
    assert fields(path, "author text") == [
        (None, entries[0]),
        ("Odile", ""),
        ("Odile", "my mug"),
        ("Odile", "<sigh>"),
        ("Wren", "she said\n[15/03/2024, 09:00] Pia: no"),
    ]


def test_ios_zip_with_an_attached_log(tmp_path, fields):
    entries = [
        "Odile: \u200eMessages and calls are end-to-end encrypted.",
        "Odile: \u200ePOLL:\nWho changed the glaze?",
        "Wren: \u200eWren hat die Gruppe verlassen.",
        "Pia: notes \u200e<attached: 01-notes.txt>",
    ]
    with zipfile.ZipFile(path := tmp_path / "WhatsApp Chat - Kiln.zip", "w") as archive:
        archive.writestr("01-notes.txt", "[09:00] <pia> an attachment\n")
        archive.writestr("02-broken.zip", b"PK\x03\x04 not a zip")
        archive.writestr("_chat.txt", "".join(f"[16.03.24, 09:00:00] {e}\r\n" for e in entries))
    assert fields(path, "channel author") == [("Kiln", who) for who in (None, "Odile", None, "Pia")]
    assert fields(path, "text")[-1] == "notes"
