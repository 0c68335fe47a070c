"""What the tests of every policy need."""

import numpy as np
import torch
from invented import chat

from unbraid.evaluation import LabelledLog
from unbraid.linking import Model
from unbraid.linking.lexicon import Lexicon, WordCounts
from unbraid.linking.linker import score
from unbraid.training import train
from unbraid.training.lessons import from_labels
from unbraid.training.policies import new_policy
from unbraid.training.pretrained import tokenizer_of


def untrained(settings):
    """A `Model` whose scorer is the policy."""
    torch.manual_seed(0)
    lexicon = Lexicon(tokenizer_of(settings.encoder), WordCounts(1000, {}))
    policy = new_policy(settings, lexicon.tokenizer.get_vocab_size())
    policy.start_from_pretrained()
    return Model(lexicon, policy.eval())


def lesson_for(model, count, seed=0):
    messages, parents = chat(count, seed)
    labels = {child: (parent,) for child, parent in enumerate(parents)}
    return from_labels(LabelledLog("made up", messages, labels), model)


def trained(folder, corpus, policy, *stages):
    """Run a recipe, given the lines of its `[policy]` table and those of each stage."""
    labelled = f'labelled = [{{ paths = ["{corpus}/train"] }}]'
    text = f'dev.made_up.paths = ["{corpus}/dev"]\n[policy]\n{policy}\n'
    text += "".join(f"[[stages]]\n{labelled}\n{stage}\n" for stage in stages)
    (folder / "recipe.toml").write_text(text)
    return train(folder / "recipe.toml", folder / "model", device="cpu").path


def assert_keeps_the_contract(model):
    """Scores need only the past, in the message's own channel, whichever row scoring starts at."""
    policy, messages = model.scorer, chat(60)[0]
    whole = score(messages, model)
    assert whole.shape == (60, policy.reach.window + 1)
    assert not np.triu(whole, 1).any()
    np.testing.assert_allclose(score(messages[:30], model), whole[:30], atol=1e-5)
    after_another = score(chat(20, 1, "#other")[0] + messages, model)
    np.testing.assert_allclose(after_another[20:], whole, atol=1e-5)
    later = policy.score(lesson_for(model, 60).stretch, 45, None)[0]
    np.testing.assert_allclose(later, whole[45:], atol=1e-5)

    messages[40].reply_to = messages[37].id
    assert score(messages, model)[40, 3] == 1
