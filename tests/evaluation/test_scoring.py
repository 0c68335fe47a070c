import pytest

from unbraid import Row
from unbraid.evaluation import BASELINES, evaluate, load_labelled, score
from unbraid.evaluation.labels import select
from unbraid.evaluation.prediction_files import read_predictions

RIGHT = [0, 1, 0, 3, 1, 2, 4, 7]


def picked(scores, expected):
    return {name: scores[name] for name in expected}


def test_scores_counted_by_hand(corpus):
    # Line 4 wrongly starts a conversation, line 5 has one of its two parents, line 7 is no start.
    scores = score(load_labelled([corpus]), [[0, 1, 0, 3, 4, 0, 4, 6]])
    expected = {
        "link_precision": 100 * 4 / 6,
        "link_recall": 100 * 4 / 7,
        "link_f1": 100 * 8 / 13,
        "link_accuracy": 100 * 4 / 6,
        "self_link_f1": 50,
        "one_to_one": 100 * 5 / 6,
        "exact_f1": 50,
        "parent_found": 75,
        "starts": 20,
    }
    assert picked(scores, expected) == pytest.approx(expected)


def test_context_lines_join_conversations_but_their_own_links_are_ignored(corpus):
    logs = load_labelled([corpus])
    perfect = dict.fromkeys(["tl_fbc_micro", "tl_fbc_macro", "vi", "ari", "exact_f1"], 100)
    assert picked(score(logs, [RIGHT]), perfect) == pytest.approx(perfect)
    assert score(logs, [[0, 0, *RIGHT[2:]]]) == score(logs, [RIGHT])
    assert score(logs, [[0, 1, 0, 3, 0, 2, 4, 7]])["exact_f1"] == 0


def test_native_replies_count_only_where_there_is_one(export):
    logs = load_labelled([export({}, {}, {"reply_to": "0"}, {"reply_to": "1"}, {})])
    assert score(logs, [[0, 0, 0, 3, 3]]) == {"parent_found": 50, "starts": 40}


def test_the_top_level_is_no_thread(export):
    logs = load_labelled([export(*({"thread": t} for t in ["0", None, None, "0", "4", "4", "0"]))])
    scores = score(logs, [[0, 1, 1, 0, 4, 4, 5]])
    expected = {"thread_found": 100 * 2 / 3, "one_to_one": 80}
    assert picked(scores, expected) == pytest.approx(expected)
    assert "link_f1" not in scores


def test_evaluate_scores_a_linkers_rows(corpus):
    def linker(messages):
        for index, (message, parent) in enumerate(zip(messages, RIGHT, strict=True)):
            yield Row(id=message.id, parent_id=None if parent == index else messages[parent].id)

    logs = load_labelled([corpus])
    assert evaluate(logs, linker) == score(logs, [RIGHT]) | {"calibration_error": 0}


@pytest.mark.parametrize("parents", [RIGHT[:-1], [1, *RIGHT[1:]], [-1, *RIGHT[1:]]])
def test_parents_that_do_not_fit_the_log_are_refused(corpus, parents):
    with pytest.raises(ValueError, match="day: give each of its 8 messages"):
        score(load_labelled([corpus]), [parents])


def test_baselines_step_over_system_lines(corpus):
    (log,) = load_labelled([corpus])
    log.messages[5].author = log.messages[5].author_id = "dee"
    assert {name: rule(log.messages) for name, rule in BASELINES.items()} == {
        "previous_message": [0, 0, 1, 3, 2, 4, 5, 6],
        "time_gap": [0, 0, 1, 3, 2, 4, 6, 6],
        "last_other_speaker": [0, 0, 1, 3, 2, 2, 5, 6],
    }


@pytest.mark.parametrize(
    ("annotator", "predicted", "matched", "one_to_one", "others"),
    [
        ("hussam", 5301, 4402, 91.0, [97.33, 90.16, 93.46, 98.20, 63.10, 66.48, 64.75]),
        ("jared", 5119, 4064, 81.0, [94.06, 70.82, 86.18, 95.63, 42.12, 48.17, 44.94]),
        ("jonathan", 5181, 4743, 94.4, [98.07, 92.60, 95.73, 98.61, 75.33, 80.00, 77.60]),
    ],
)
def test_the_corpus_authors_scripts_agree(data, annotator, predicted, matched, one_to_one, others):
    corpus = data / "irc-disentanglement"
    logs = load_labelled([corpus / "test"])
    files = list(corpus.glob(f"annotation-process/test-individual/*.{annotator}.txt"))
    scores = score(logs, read_predictions(files, logs))
    assert scores["link_precision"] == pytest.approx(100 * matched / predicted)
    assert scores["link_recall"] == pytest.approx(100 * matched / 5187)
    assert round(scores["one_to_one"], 1) == one_to_one
    names = ["vi", "ari", "shen_f", "local_3", "exact_precision", "exact_recall", "exact_f1"]
    assert [round(scores[name], 2) for name in names] == others


def test_the_last_other_speaker_on_discord(data):
    logs = load_labelled([data / "discord-meshcore.jsonl.gz"])

    def found(*channels):
        chosen = select(logs, channels)
        predicted = [BASELINES["last_other_speaker"](log.messages) for log in chosen]
        return round(score(chosen, predicted)["parent_found"], 1)

    english = ["regional-channels-usa-california", "software-development-meshcore-ha-development"]
    assert found(*english, "other-off-topic") == 41.9
    assert found("regional-channels-polska") == 49.8
    assert found("regional-channels-france") == 35.8
