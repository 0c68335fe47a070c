from datetime import datetime

import pytest

from unbraid import Message, UnbraidError
from unbraid.evaluation import load_labelled

PARENTS = {2: (0,), 3: (3,), 4: (1,), 5: (0, 2), 6: (4,), 7: (7,)}


@pytest.mark.parametrize(
    "names", [[""], ["day.annotation.txt"], ["day.ascii.txt"], ["day.raw.txt", "day.ascii.txt", ""]]
)
def test_every_way_to_name_a_log_gives_it_once(corpus, names):
    (corpus / "day.raw.txt").write_text("[10:00] <ann> not this one\n")
    (log,) = load_labelled(corpus / name for name in names)
    assert (log.name, len(log.messages), log.parents, log.complete) == ("day", 8, PARENTS, True)


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        (":{0} {1} -\n", "utf-8"),
        ("day:{0} {1} -\r", "cp1252"),
        ("dev/day.annotation.txt:{0} {1} - \r\n", "utf-8-sig"),
        ("# a comment\n\n  {1}\t{0}\t-\n{0} {1} -\n", "utf-16"),
    ],
)
def test_link_files_as_people_save_them(corpus, line, encoding):
    lines = [line.format(p, child) for child, parents in PARENTS.items() for p in parents]
    (corpus / "day.annotation.txt").write_bytes("".join(reversed(lines)).encode(encoding))
    assert list(load_labelled([corpus])[0].parents.items()) == list(PARENTS.items())


def test_a_pooled_cluster_file_finds_its_logs_one_folder_down(corpus):
    pooled = corpus.parent / "gold.dev.clusters.txt"
    pooled.write_text("day:5 2\nday:3\nday:4 6\n")
    (log,) = load_labelled([pooled])
    assert log.conversations() == {2: 2, 3: 3, 4: 4, 5: 2, 6: 4}
    assert log.judged == [2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 2 -\n2 8 -\n", "line 2: points to line 8, but day.ascii.txt has 8 lines"),
        ("0 2 -\n-1 3 -\n", "line 2: '-1 3 -' is neither"),
        ("0 2 3 -\n", "line 1: .* is neither"),
        ("0 2 -\n1 4\n", "line 2: mixes links and clusters"),
        ("0 2\n2 5\n", "line 2: puts line 2 in a second cluster"),
        ("\n", "is empty"),
        ("night:0 2 -\n", "put night.ascii.txt beside it"),
    ],
)
def test_bad_labels_are_refused_with_their_place(corpus, text, cause):
    (corpus / "day.annotation.txt").write_text(text)
    with pytest.raises(UnbraidError, match=f"day.annotation.txt.*{cause}"):
        load_labelled([corpus])


def test_an_exports_replies_and_threads_are_its_labels(export):
    path = export(
        {"thread": "0"},
        {"reply_to": "deleted"},
        {"thread": "0"},
        {"reply_to": "1"},
        {"channel": "quiet"},
        {"channel": "one topic", "thread": "plans"},
    )
    (log,) = load_labelled([path])
    assert (log.name, log.complete) == ("help", False)
    assert (log.parents, log.threads) == ({3: (1,)}, {0: 0, 2: 0})


def test_topics_are_labels_where_there_are_no_others():
    def message(topic, minute):
        time = datetime(2024, 1, 1, 9, minute)
        return Message(f"dev/{topic}", str(minute), "ann", time, thread=topic, is_topic=True)

    topics = [message("build", 0), message("build", 2), message("docs", 1)]
    (log,) = load_labelled(["zulip.json"], read=lambda paths: topics)
    assert (log.name, log.threads) == ("dev", {0: 0, 1: 1, 2: 0})


def test_an_export_without_labels_is_refused(export):
    with pytest.raises(UnbraidError, match=r"export\.jsonl: no labels"):
        load_labelled([export({}, {})])
