import pytest
from invented import chat

from unbraid import pairs


@pytest.fixture(scope="session")
def export():
    """Invented messages, each with the reply and the thread that a platform would record."""

    def make(count=400, seed=0, channel="#help"):
        messages, parents = chat(count, seed, channel)
        for index, (message, parent) in enumerate(zip(messages, parents, strict=True)):
            message.reply_to = None if parent == index else messages[parent].id
            message.thread = messages[parent].thread or message.id
        return messages

    return make


@pytest.fixture(scope="session")
def replies(export):
    return pairs.build(export())


@pytest.fixture(scope="session")
def small(tiny_encoder):
    """Settings that make any model tiny."""

    def settings(model):
        chosen = {"encoder": tiny_encoder, "epochs": 1, "learning_rate": 5e-3}
        if model == "context":
            sizes = {"window": 20, "context": 8, "look_ahead": 4, "token_width": 16, "width": 16}
            return chosen | {"policy": sizes | {"draft_width": 16, "refinement_width": 16}}
        words = not model.startswith(("bert", "cosine"))
        return chosen | {"batch": 32} | ({"hidden": 16, "kernels": 16} if words else {})

    return settings
