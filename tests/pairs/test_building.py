import gzip
import json
import subprocess
import sys
from collections import Counter
from datetime import datetime, timedelta
from itertools import combinations

import invented
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from unbraid import Message, UnbraidError, pairs
from unbraid.pairs import PairSet, building
from unbraid.pairs.sets import PARTS

HOUR = timedelta(hours=1)
TASKS = ["direct-reply", "same-thread"]


def keys(pair_set, part):
    """{(first, second): label}, each message as (channel, id)."""
    key = [(message.channel, message.id) for message in pair_set.messages]
    return {(key[first], key[second]): label for first, second, label in pair_set[part]}


def messages_in(pair_set, part):
    return {message for pair in keys(pair_set, part) for message in pair}


@pytest.mark.parametrize("task", TASKS)
@settings(max_examples=8)
@given(seed=st.integers(0, 1000))
def test_a_time_split_shares_no_message_between_parts(export, task, seed):
    chat = export(500, seed) + export(450, seed + 1, "#other")
    built = pairs.build(chat, task, seed=seed)
    time = {(message.channel, message.id): message.time for message in chat}
    for earlier, later in combinations([messages_in(built, part) for part in PARTS], 2):
        assert not earlier & later
        assert max(map(time.get, earlier)) < min(map(time.get, later))


@pytest.mark.parametrize("task", TASKS)
def test_a_random_split_shares_messages_but_no_pair(export, task):
    built = pairs.build(export(), task, split="random")
    assert messages_in(built, "train") & messages_in(built, "test")
    assert not keys(built, "train").keys() & keys(built, "test").keys()
    assert len(built.test) / len(built.validation) == pytest.approx(20 / 8, rel=0.02)
    assert built.train.label.mean() == 0.5


def test_thread_pairs_are_every_two_messages_within_an_hour(export):
    chat = export(1200)
    built = pairs.build(chat, "same-thread")
    assert keys(built, "test") == {
        (("#help", one.id), ("#help", other.id)): one.thread == other.thread
        for one, other in combinations(chat[960:], 2)
        if other.time - one.time <= HOUR
    }
    assert built.train.label.mean() == 0.5


def test_a_reply_has_its_parent_and_four_negatives_from_the_hour_before(export):
    chat = export(4000)
    built = pairs.build(chat)
    kinds, gaps = Counter(), []
    for first, second, label in built.test:
        assert label == (chat[second].reply_to == chat[first].id)
        assert first < second and chat[second].time - chat[first].time <= HOUR
        kinds[second, label] += 1
        if not label and second > 3400:
            gaps.append((chat[second].time - chat[first].time) / HOUR)
    expected = [at for at in range(3250, 4000) if chat[at].reply_to]
    assert {(kinds[at, True], kinds[at, False]) for at in expected} == {(1, 4)}
    assert len(keys(built, "test")) == len(built.test)
    quarters = Counter(min(int(4 * gap), 3) for gap in gaps)
    assert [quarters[at] / len(gaps) for at in range(4)] == pytest.approx([0.25] * 4, abs=0.04)


def test_reddit_loses_posts_top_level_comments_and_oversized_posts(tmp_path):
    def comment(post, number, time):
        parent = f"t1_{post}x{number - 1}" if number else f"t3_{post}"
        ids = {"id": f"{post}x{number}", "parent_id": parent, "link_id": f"t3_{post}"}
        return ids | {"author": f"u{number}", "created_utc": time, "body": "so", "subreddit": "r"}

    lines = [{"id": "p0", "created_utc": 1.6e9, "title": "A post", "subreddit": "r"}]
    lines += [comment(f"p{p}", n, 1.6e9 + 100 * p + 71 * n) for p in range(60) for n in range(6)]
    lines += [comment("big", n, 1.6e9 + 300 * n) for n in range(7)]
    (tmp_path / "r.ndjson").write_text("\n".join(map(json.dumps, lines)))
    built = pairs.build(tmp_path / "r.ndjson", largest_post=6)
    assert {each.id for each in built.messages} == {
        f"t1_p{post}x{number}" for post in range(60) for number in range(1, 6)
    }
    times = [each.time for each in built.messages]
    assert times == sorted(times)
    assert not any(each.reply_to or each.thread for each in built.messages)


def test_annotated_logs_and_elsner_files_are_sources(tiny_corpus, export, tmp_path):
    _, parents = invented.chat(300, 2)
    built = pairs.build(tiny_corpus / "dev")
    assert all(label == (parents[second] == first) for first, second, label in built.test)

    chat = export()
    lines = (f"T{each.thread} {20 * at} {each.author} :  hi\n" for at, each in enumerate(chat))
    (tmp_path / "linux.annot").write_text("T-1 0 sam *  entered the room.\n" + "".join(lines))
    built = pairs.build(tmp_path / "linux.annot", "same-thread")
    assert len(built.messages) == len(chat)
    assert all(label == (chat[a].thread == chat[b].thread) for a, b, label in built.test)


def test_trees_of_replies_stand_in_for_threads(export):
    chat = export()
    built = pairs.build([replace(each, thread=None) for each in chat], "same-thread")
    assert all(label == (chat[a].thread == chat[b].thread) for a, b, label in built.test)


def test_the_heuristic_takes_the_next_message_as_the_reply(export):
    unlabelled = [replace(each, reply_to=None, thread=None) for each in export()]
    built = pairs.build(unlabelled, heuristic=True)
    assert all(label == (second == first + 1) for first, second, label in built.test)
    assert built.training_ends == pairs.build(export()).training_ends


def test_a_seed_fixes_the_set_and_a_folder_keeps_it(export, replies, tmp_path):
    assert keys(pairs.build(export(), seed=1), "test") != keys(replies, "test")
    pairs.build(export()).save(tmp_path / "set")
    loaded = PairSet.load(tmp_path / "set")
    assert (loaded.chat, loaded.training_ends) == (replies.chat, replies.training_ends)
    assert all(keys(loaded, part) == keys(replies, part) for part in PARTS)


def test_a_cap_keeps_training_balanced(replies):
    capped = replies.capped(50, 20, 10**6)
    assert (len(capped.train), capped.train.label.sum(), len(capped.validation)) == (50, 25, 20)
    assert keys(capped, "test") == keys(replies, "test")


def test_a_folder_is_neither_overwritten_nor_misread(replies, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UnbraidError, match="exists and is not a pair set"):
        replies.save(tmp_path)
    replies.save(tmp_path / "set")
    (tmp_path / "set/test.jsonl").write_text("{}")
    with pytest.raises(UnbraidError, match=r"test\.jsonl: is missing or has been changed"):
        PairSet.load(tmp_path / "set")
    (tmp_path / "set/pair-set.json").write_text('{"format": 2}')
    with pytest.raises(UnbraidError, match="upgrade"):
        PairSet.load(tmp_path / "set")


def line(count, step, **fields):
    """Each message answers the one before."""
    start = datetime(2024, 1, 1)
    return [
        Message(
            "c", str(at), "sam", step and start + at * step, "hi", reply_to=str(at - 1), **fields
        )
        for at in range(count)
    ]


@pytest.mark.parametrize(
    ("chat", "options", "cause"),
    [
        ([], {}, "nothing is left"),
        (line(50, 2 * HOUR), {}, "no reply follows its parent within an hour"),
        (line(50, None), {}, "no message has a time"),
        (line(1, HOUR), {}, "no message is marked as a reply"),
        (line(50, HOUR), {}, "train part needs both classes.* 0 negative"),
        (line(50, HOUR / 60), {"task": "same-thread"}, "needs both classes.* 0 negative"),
        (line(50, HOUR), {"task": "same-thread", "heuristic": True}, "not threads"),
        (line(50, HOUR), {"split": "date"}, "choose time or random"),
    ],
)
def test_an_unusable_chat_says_why(chat, options, cause):
    with pytest.raises(UnbraidError, match=cause):
        pairs.build(chat, **options)


def test_too_many_pairs_are_refused(export, monkeypatch):
    monkeypatch.setattr(building, "MOST_PAIRS", 1000)
    with pytest.raises(UnbraidError, match="over the limit of 1,000"):
        pairs.build(export(), "same-thread")


def test_building_needs_no_pytorch(tiny_corpus, tmp_path):
    arguments = ["pairs", "build", str(tiny_corpus / "dev"), "-o", str(tmp_path / "set")]
    code = (
        f"import sys; sys.modules['torch'] = None; from unbraid.cli import main; main({arguments})"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert PairSet.load(tmp_path / "set").task == "direct-reply"


def test_a_subreddit_matches_its_raw_dump(data):
    path = data / "reddit/AskAcademia.comments.jsonl.gz"
    with gzip.open(path) as file:
        raw = {f"t1_{each['id']}": each for each in map(json.loads, file)}
    built = pairs.build(path)
    for ((_, first), (_, second)), label in keys(built, "test").items():
        assert label == (raw[second]["parent_id"] == first)
        assert raw[first]["parent_id"].startswith("t1_")
        assert 0 <= raw[second]["created_utc"] - raw[first]["created_utc"] <= 3600
