import pytest

from unbraid import read

LOGS = {
    "irssi": (
        "--- Log opened Sat Mar 16 23:00:00 2024\n23:58 -!- wren [w@example.org] has joined #kiln\n"
        "23:59 < odile> hot\n--- Day changed Sun Mar 17 2024\n00:01:00 * tarek has left\n"
    ),
    "mirc": (
        "Session Start: Sat Mar 16 23:00:00 2024\nSession Ident: #kiln\n"
        "\x0303[23:58] * wren (w@example.org) has joined #kiln\n[23:59] <@odile> hot\n"
        "Session Time: Sun Mar 17 00:00:00 2024\n[00:00] * odile sets mode: +v wren\n"
        "[00:01] * tarek has left it to cool\n"
    ),
    "hexchat-in-german": (
        "**** BEGINN DES LOGS AM Sa Mär 16 23:00:00 2024\n\nMär 16 23:59:00 <odile>\thot\n"
        "Mär 17 00:00:00 *\twren has quit (bye)\nMär 17 00:01:00 *\ttarek has left a mug\n"
    ),
    "lounge": (
        "[2024-03-16 23:58:00] *** wren joined\n[2024-03-16 23:59:00] <+odile> hot\n"
        "[2024-03-17 00:00:00] -ChanServ- hello\n[2024-03-17 00:01:00] * @tarek has left\n"
    ),
    "pasted-weechat": (
        "2024-03-16 23:58:00     -->  wren (w@example.org) has joined #kiln\n"
        "2024-03-16 23:59:00  @odile  hot\n2024-03-17 00:01:00       *  tarek has left\n"
    ),
    "eggdrop": (
        "[00:00] --- Sat Mar 16 2024\n[23:58] wren (w@example.org) joined #kiln.\n"
        "[23:59] <odile> hot\n[00:00] --- Sun Mar 17 2024\n[00:01] Action: tarek has left\n"
    ),
    "own-stamp": "[16.03.2024 23:59] <odile> hot\n[17.03.2024 0:01] * tarek has left it: hot\n",
    "dircproxy": (
        "--- Log opened Sat Mar 16 23:00:00 2024\n[16 Mar 23:59] <odile!o@example.org> +hot\n"
        "[17 Mar 00:01] <tarek!t@example.org> -has left\n"
    ),
}


@pytest.mark.parametrize("client", LOGS)
@pytest.mark.parametrize(
    "encoding, newline", [("utf-8", "\n"), ("utf-16", "\r\n"), ("utf-32", "\n")]
)
def test_each_client_gives_the_same_speech(write, client, encoding, newline):
    path = write("kiln.log", LOGS[client].replace("\n", newline).encode(encoding))
    said = [each for each in read(path) if each.kind != "system"]
    assert [(each.author, str(each.time), each.text[:8]) for each in said] == [
        ("odile", "2024-03-16 23:59:00", "hot"),
        ("tarek", "2024-03-17 00:01:00", "has left"),
    ]


def test_old_ubuntu_actions_are_speech_and_events_are_not(write, fields):
    path = write(
        "old.txt",
        "[12:59] <odile> hot\n=== tarek waves\n=== wren [w@example.org]  has joined #kiln\n"
        "=== mode/#kiln [+o odile]  by ChanServ\n[01:00] <ubotu> hello\n",
    )
    assert fields(path, "id author kind time clock") == [
        ("old.txt:0", "odile", "message", None, 46740),
        ("old.txt:1", "tarek", "message", None, 46740),
        ("old.txt:2", None, "system", None, 46740),
        ("old.txt:3", None, "system", None, 46740),
        ("old.txt:4", "ubotu", "bot", None, 46800),
    ]


@pytest.mark.parametrize(
    "stamps, minutes",
    [
        ("23:59 00:01", [0, 2]),
        ("11:59 00:01 11:58 00:00", [0, 2, 719, 721]),
        ("14:10 14:05 14:11", [0, -5, 1]),
        ("11:59pm 12:01am", [0, 2]),
    ],
)
def test_only_a_large_step_back_wraps_the_clock(write, fields, stamps, minutes):
    clocks = fields(write("a.log", "".join(f"[{at}] <a> hi\n" for at in stamps.split())), "clock")
    assert [(clock - clocks[0]) / 60 for clock in clocks] == minutes


def test_a_person_stays_the_same_across_renames(write, fields):
    log = "<Odile> a\n=== Odile is now known as od\n=== od is now known as o2\n<O2> b\n<wren> c\n"
    assert fields(write("a.log", log), "person") == ["odile", None, None, "odile", "wren"]


def test_a_log_copied_from_a_page(write, fields):
    log = "[09:00] <odile> too hot\n[09:01] * wren waves\n".replace(" ", "\xa0")
    assert fields(write("a.log", log), "author text") == [("odile", "too hot"), ("wren", "waves")]


def test_only_line_feeds_end_a_line(write, fields):
    log = "[09:00:00] <John Doe> a\u2028b\x0cc\x85d\n[09:00:00] | more\n[09:00:01] <wren>"
    assert fields(write("a.log", log), "author text") == [
        ("John Doe", "a\u2028b\x0cc\x85d\nmore"),
        ("wren", ""),
    ]


def test_a_long_ascii_opening_does_not_decide_against_utf8(write, fields):
    log = b"<a> plain\n" * 40_000 + "<a> żółw\n".encode() + b"<a> stray \xe9\n"
    assert fields(write("a.log", log), "text")[-2:] == ["żółw", "stray \ufffd"]


@pytest.mark.parametrize(
    "name",
    [
        "#kiln/2024-03-{}.log",
        "#kiln_202403{}.log",
        "2024-03-{}-#kiln.txt",
        "2024/03/{}/#kiln.txt",
        "#kiln/2024/03/{}.log",
        "#kiln.log.2024-03-{}",
    ],
)
def test_daily_logs_are_one_channel_in_date_order(write, tmp_path, fields, name):
    paths = [write(name.format(day), f"[09:00] <odile> day {day}\n") for day in (17, 16)]
    for source in (tmp_path, [*paths, paths[0], write("quiet.log", "")]):
        assert fields(source, "channel time") == [
            ("#kiln", "2024-03-16T09:00:00"),
            ("#kiln", "2024-03-17T09:00:00"),
        ]
        assert len(set(fields(source, "id"))) == 2


def test_unrelated_logs_stay_apart(write, tmp_path, fields):
    for name in ("2004-11-15_03.ascii.txt", "2005-06-27_03.ascii.txt", "a/kiln.log", "b/kiln.log"):
        write(name, "[09:00] <odile> hi\n")
    write("2004-11-15_03.annotation.txt", "0 0 -\n")
    channels = ["2004-11-15_03.ascii", "2005-06-27_03.ascii", "kiln", "kiln (2)"]
    assert fields(tmp_path, "channel") == channels


def test_elsner_labels(write, fields):
    path = write("a.annot", "T1 10 Odile :  hot\nT-1 12 Wren *  entered.\nT2 15 Tarek *  waves\n")
    assert fields(path, "kind thread clock text") == [
        ("message", "T1", 10, "hot"),
        ("system", None, 12, "entered."),
        ("message", "T2", 15, "waves"),
    ]
