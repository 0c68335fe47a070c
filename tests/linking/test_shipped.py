from functools import partial

import pytest
from invented import chat

import unbraid
from unbraid.evaluation import evaluate, load_labelled
from unbraid.linking import link


@pytest.mark.parametrize(
    ("name", "link_f1", "one_to_one"), [("base", 72, 82.5), ("fast", 69.5, 80)]
)
def test_a_shipped_model_holds_up_outside_ubuntu(data, name, link_f1, one_to_one):
    logs = load_labelled([data / "irc-disentanglement/new-domains"])
    scores = evaluate(logs, partial(link, model=unbraid.load_model(name)))
    assert scores["link_f1"] >= link_f1
    assert scores["one_to_one"] >= one_to_one


def test_the_default_is_base_and_its_links_do_not_depend_on_blocks():
    messages, _ = chat(600)
    in_blocks = list(link(messages, unbraid.load_model("base"), block=37))
    whole = unbraid.split(messages).rows
    assert [row.parent_id for row in in_blocks] == [row.parent_id for row in whole]
    assert [row.confidence for row in in_blocks] == pytest.approx(
        [row.confidence for row in whole], abs=2e-4
    )
