from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace
from transcripts import transcript

from unbraid import Result
from unbraid.chat import ROW_FIELDS


def qa(lines, **options):
    return Result(transcript(lines)).qa(**options)


def answers(lines):
    (found,) = qa(f"ann: how do I free some disk space?\n{lines}")
    return [row.text for row in found.answers]


@pytest.mark.parametrize(
    "text",
    [
        "Is the mirror down?",
        "how do i mount a disk",
        "anyone know a good editor",
        "my wifi doesn’t work since the upgrade",
        "I can't log in",
        "型クラスとは何ですか",
    ],
)
def test_questions(text):
    assert [found.question.text for found in qa(f"ann: {text}")] == [text]


@pytest.mark.parametrize(
    "text",
    [
        "hi all, how are you?",
        "anyone here?",
        "!faq wifi?",
        "version 2 is out: https://example.org/?v=2",
        "problem solved",
        "",
    ],
)
def test_not_questions(text):
    assert qa(f"ann: {text}") == []


def test_a_bot_asks_no_question():
    assert qa("pollbot: where shall we have lunch?") == []


def test_the_question_is_found_behind_greetings_and_pleas():
    lines = "ann: hi\nann > 0: can anyone help me?\nben > 1: just ask\nann > 2: why is X so slow?"
    assert [(found.question.id, found.answers) for found in qa(lines)] == [("3", [])]


def test_a_plea_points_back_at_the_problem():
    (found,) = qa("ann: the screen goes black after login\nann > 0: any ideas?")
    assert found.question.id == "0"


@pytest.mark.parametrize(
    "reply",
    [
        "ann > 0: I have tried apt clean",
        "floodbot > 0: Please use the forum for long posts",
        "ben > 0: ann: which version are you on?",
        "ben > 0: same problem here",
        "ben > 0: no idea, sorry",
        "ben > 0: lol",
        "ben > 0:",
    ],
)
def test_not_answers(reply):
    assert answers(reply) == []


@pytest.mark.parametrize("text", ["ncdu", "have you tried ncdu?", "not sure, but try ncdu"])
def test_answers(text):
    assert answers(f"ben > 0: {text}") == [text]


def test_a_bot_answers_when_a_helper_calls_on_it():
    assert answers("ben > 0: !disk | ann\nfaqbot > 1: Run apt clean") == ["Run apt clean"]


def test_an_answer_may_be_linked_to_a_notice():
    assert answers("welcomebot > 0: Please read the rules\nben > 1: ncdu") == ["ncdu"]


def test_the_answer_that_worked_comes_first():
    lines = "ben > 0: try rebooting\ncy > 0: run apt clean\nann > 2: cy: that worked, thanks"
    assert answers(lines) == ["run apt clean", "try rebooting"]


@pytest.mark.parametrize(
    ("last", "resolved"),
    [
        ("ann > 1: thanks, it works", True),
        ("ann > 1: never mind, figured it out", True),
        ("ann > 1: thanks, I will try that", False),
        ("ann > 1: thanks, but it's still not working", False),
        ("cy > 1: that worked for me", False),
        ("ann > 1: that fixed it\nann > 2: spoke too soon", False),
    ],
)
def test_only_the_asker_resolves(last, resolved):
    assert qa(f"ann: why no sound?\nben > 0: unmute it\n{last}")[0].resolved is resolved


def test_unanswered_leaves_out_the_answered_and_the_self_solved():
    lines = "ann: why A?\nben: why B?\ncy: why C?\ndi > 0: because of D\nben > 1: fixed it"
    assert [found.question.author for found in qa(lines, unanswered=True)] == ["cy"]


def test_age_is_measured_from_now_and_the_undated_stay():
    rows = transcript("ann: why A?\nben: why B?\ncy: why C?\ndi: why D?")
    hour = timedelta(hours=1)
    times = [datetime.now(UTC) - 25 * hour, datetime.now() - 23 * hour, None, datetime(1, 1, 1)]
    result = Result([replace(row, time=time) for row, time in zip(rows, times, strict=True)])
    assert [found.question.id for found in result.qa(older_than=24 * hour)] == ["0", "2", "3"]


def test_a_ranker_orders_the_answers():
    lines = "ann: which editor?\nben > 0: use vi\ncy > 0: emacs or nano\nann > 0: anyone?"
    (found,) = qa(lines, ranker=lambda question, rows: [len(row.text) for row in rows])
    assert [row.author for row in found.answers] == ["cy", "ben"]


def test_the_record_holds_whole_rows():
    record = qa("ann: which editor?\nben > 0: use vi")[0].to_dict()
    assert list(record) == ["channel", "conversation_id", "question", "answers", "resolved"]
    assert tuple(record["question"]) == tuple(record["answers"][0]) == ROW_FIELDS


@pytest.mark.parametrize(("confidence", "found"), [(0.5, 0), (0.7, 1)])
def test_a_doubtful_start_is_no_question(confidence, found):
    (row,) = transcript("ann: and how do I undo that?")
    assert len(Result([replace(row, confidence=confidence)]).qa()) == found
