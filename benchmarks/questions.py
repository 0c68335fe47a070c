"""Precision and recall of `unbraid qa` on the Ubuntu dev logs, over gold and over model links.

questions-dev.csv is model-labelled. It has a line for every gold conversation that starts in a
log's labelled stretch: whether its opener asks for help or information, whether they say that it
was solved, and the lines on which someone else offers a solution, a fact or a pointer.
"""

import csv
from collections import Counter
from pathlib import Path

import cyclopts
from gold import gold_rows

import unbraid
from unbraid.evaluation import load_labelled
from unbraid.loading import DEFAULT_MODEL
from unbraid.outputs.questions import questions

MEASURES = ("is a question", "top answer", "unanswered", "resolved")


def main(model: str = DEFAULT_MODEL, dev: Path = Path("data/irc-disentanglement/dev")) -> None:
    with Path(__file__).with_name("questions-dev.csv").open() as file:
        labels = {(each["log"], int(each["first_line"])): each for each in csv.DictReader(file)}
    counts = {"gold": Counter(), model: Counter()}
    for log in load_labelled([dev]):
        linked = {"gold": gold_rows(log).values(), model: unbraid.split(log.messages, model)}
        for name, rows in linked.items():
            counts[name] += tally(log, questions(rows), labels)
    print(f"{len(labels)} conversations\n\n| links | measure | precision | recall |\n|-|-|-|-|")
    for name, count in counts.items():
        for measure in MEASURES:
            right, said, true = (count[measure, part] for part in ("right", "said", "true"))
            shares = (f"{100 * right / whole:.1f} ({right}/{whole})" for whole in (said, true))
            print("| {} | {} | {} | {} |".format(name, measure, *shares))


def tally(log, found, labels) -> Counter:
    """A question is judged by the label of the gold conversation in which it stands.

    A second question in the same gold conversation counts as wrong on every measure.
    """
    lines = {message.id: line for line, message in enumerate(log.messages)}
    first_lines = {line: lines[row.conversation_id] for line, row in gold_rows(log).items()}
    unclaimed = {line: truths(label) for (name, line), label in labels.items() if name == log.name}
    count = Counter((m, "true") for truth in unclaimed.values() for m in MEASURES if truth[m])
    for each in found:
        first_line = first_lines.get(lines[each.question.id])
        if (log.name, first_line) not in labels:
            continue
        truth = unclaimed.pop(first_line, dict.fromkeys(MEASURES, ()))
        if each.answers:
            truth["top answer"] = lines[each.answers[0].id] in truth["top answer"]
        claims = (True, each.answers, not (each.answers or each.resolved), each.resolved)
        for measure, claimed in zip(MEASURES, claims, strict=True):
            count[measure, "said"] += bool(claimed)
            count[measure, "right"] += bool(claimed and truth[measure])
    return count


def truths(label: dict[str, str]) -> dict:
    asks, solved = label["is_question"] == "1", label["resolved"] == "1"
    answers = set(map(int, label["answer_lines"].split()))
    return dict(
        zip(MEASURES, (asks, answers, asks and not (answers or solved), solved), strict=True)
    )


if __name__ == "__main__":
    cyclopts.run(main)
