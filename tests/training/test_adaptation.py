import pytest
from invented import chat
from msgspec.structs import replace

import unbraid
from unbraid.linking import ModelFolder
from unbraid.loading import DEFAULT_MODEL
from unbraid.training import adapt, adaptation, storage
from unbraid.training.held_out import HeldOut, Judgement


def answering_the_last(count):
    """A community with a habit that no shipped model knows."""
    messages, _ = chat(count)
    return [
        replace(each, reply_to=str(at - 1) if at % 2 else None) for at, each in enumerate(messages)
    ]


def test_a_habit_is_learned_and_the_report_is_true(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "export", lambda *arguments: None)
    monkeypatch.setattr(Judgement, "beats", lambda self, other: self.score > other.score)
    messages = answering_the_last(600)
    _, before, after = adapt(messages, tmp_path / "mine", "fast", steps=30)
    assert after.score > before.score + 3
    rows = unbraid.split(messages[440:], tmp_path / "mine", ignore_native=True).rows[100:]
    found = [row.parent_id == row.reply_to for row in rows if row.reply_to]
    assert after.score == pytest.approx(100 * sum(found) / len(found))


def test_a_worse_model_is_never_handed_back(cli, tmp_path, monkeypatch):
    def ruin(policy, *arguments):
        for weight in policy.parameters():
            weight.data.zero_()
        return True

    monkeypatch.setattr(storage, "export", lambda *arguments: None)
    monkeypatch.setattr(adaptation, "_train", ruin)
    unbraid.split(answering_the_last(600)).write(tmp_path / "chat.jsonl")
    status, printed, _ = cli("adapt", tmp_path / "chat.jsonl", "-o", tmp_path / "mine")
    assert (status, "unchanged" in printed) == (0, True)
    assert ModelFolder(tmp_path / "mine").manifest == ModelFolder(DEFAULT_MODEL).manifest


def test_a_model_cannot_win_by_starting_no_conversations():
    assert Judgement(60, 8).beats(Judgement(50, 10))
    assert not Judgement(60, 1).beats(Judgement(50, 10))


def test_the_parts_are_apart_and_in_order():
    parts = HeldOut.of(answering_the_last(1000), unbraid.load_model("fast"))
    choose, report = (
        [int(log.messages[at].id) for at in log.parents] for (log,) in (parts.choose, parts.report)
    )
    assert [int(each.id) for each in parts.lesson[0]] == list(range(800))
    assert (choose, report) == (list(range(801, 900, 2)), list(range(901, 1000, 2)))


def test_a_chat_with_no_native_links_is_judged_by_its_addresses():
    messages, _ = chat(1500)
    parts = HeldOut.of(messages, unbraid.load_model("fast"))
    (log,) = parts.report
    for child, (parent,) in log.parents.items():
        message = log.messages[child]
        assert messages[int(message.id)].text == f"{log.messages[parent].author}: {message.text}"
    assert len(log.parents) >= 20


def test_a_chat_too_short_to_judge_by_is_refused(tmp_path):
    with pytest.raises(unbraid.UnbraidError, match="give a longer export"):
        adapt(answering_the_last(50), tmp_path / "mine", "fast")
    assert not list(tmp_path.iterdir())
