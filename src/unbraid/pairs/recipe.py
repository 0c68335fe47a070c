"""Which pair model to train, and how. The defaults are those of Chang et al., section 5."""

import os
import tomllib
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct

from unbraid.errors import UnbraidError
from unbraid.training.optimisation import Rate, Schedule
from unbraid.training.policies.network import NetworkSettings
from unbraid.training.policy import Count, Fraction, Positive


class Recipe(Struct, tag_field="model", forbid_unknown_fields=True, kw_only=True):
    seed: Count = 0
    epochs: Positive
    """The epoch with the best validation F1 is kept."""
    batch: Positive
    learning_rate: Rate
    warm_up: Fraction = 0.3
    embedding_rate: Rate = 1.0
    """The share of the rate at which embedding tables learn. Word vectors stay fixed."""
    precision: Literal["float32", "bfloat16"] = "float32"
    """In training and in prediction. bfloat16 is twice as fast on hardware that has it."""

    @property
    def model(self) -> str:
        return str(self.__struct_config__.tag)

    def schedule(self, steps_per_epoch: int) -> Schedule:
        return Schedule(
            steps=self.epochs * steps_per_epoch,
            report_every=steps_per_epoch,
            learning_rate=self.learning_rate,
            warm_up=self.warm_up,
            embedding_rate=self.embedding_rate,
            precision=self.precision,
            weight_decay=0.0,
        )


class TextRecipe(Recipe, kw_only=True):
    """A model that reads the two messages alone."""

    encoder: str
    """A Hugging Face name or folder."""
    tokens: Positive = 128
    """The most that are read of one message."""
    dropout: Fraction = 0.1
    l2: Rate = 0.01
    """The λ of equation 5."""
    cues: bool = False
    """Whether the last layers also read the time gap and a same-speaker flag."""


class WordRecipe(TextRecipe, kw_only=True):
    epochs: Positive = 40
    batch: Positive = 256
    learning_rate: Rate = 2e-4
    vectors: str | None = None
    """A GloVe text file. Without one, the embedding table of `encoder` stands in."""
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    independent: bool = False
    """Whether each of the two messages has an encoder of its own."""
    hidden: Positive = 128
    """Units of each LSTM direction, and of the dense layer."""
    kernels: Positive = 128
    kernel_size: Positive = 5


class BertRecipe(TextRecipe, kw_only=True):
    epochs: Positive = 6
    batch: Positive = 32
    learning_rate: Rate = 2e-5
    encoder: str = "google-bert/bert-base-uncased"


class Shcnn(WordRecipe, tag="shcnn", kw_only=True):
    cues: bool = True


class GcnnLstm(WordRecipe, tag="gcnn-lstm"): ...


class DualAttention(WordRecipe, tag="dual-attention"): ...


class Aoa(WordRecipe, tag="aoa"): ...


class BertSpc(BertRecipe, tag="bert-spc"): ...


class BertSpcAoa(BertRecipe, tag="bert-spc-aoa"): ...


class Cosine(TextRecipe, tag="cosine", kw_only=True):
    """A small head over the likeness of two sentence vectors, with the cues."""

    epochs: Positive = 6
    batch: Positive = 64
    learning_rate: Rate = 1e-2
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    dropout: Fraction = 0.0
    cues: bool = True


class Context(Recipe, tag="context", kw_only=True):
    """Our own network, which reads the chat around the pair."""

    epochs: Positive = 16
    batch: Positive = 2
    """Crops of chat in a step."""
    learning_rate: Rate = 2e-3
    warm_up: Fraction = 0.1
    embedding_rate: Rate = 0.0
    together_weight: Rate = 5.0
    """Of the same-conversation loss, beside that of the links."""
    tokens: Count = 128
    """The most that the sentence encoder reads of one message. With 0 there is no such encoder."""
    policy: NetworkSettings = msgspec.field(default_factory=NetworkSettings)


AnyRecipe = Shcnn | GcnnLstm | DualAttention | Aoa | BertSpc | BertSpcAoa | Cosine | Context
MODELS = [str(kind.__struct_config__.tag) for kind in get_args(AnyRecipe)]


def load_recipe(name_or_path: str | os.PathLike[str], **settings: Any) -> AnyRecipe:
    """A model's defaults or a TOML file's settings, with `settings` in their place."""
    written: dict[str, Any]
    try:
        if name_or_path in MODELS:
            written = {"model": name_or_path}
        else:
            written = tomllib.loads(Path(name_or_path).read_text("utf-8-sig"))
        paths = {key: str(each) for key, each in settings.items() if isinstance(each, os.PathLike)}
        written |= settings | paths
        if written.get("model") == "context" and "encoder" in written:  # Its policy holds that.
            written["policy"] = written.get("policy", {}) | {"encoder": written.pop("encoder")}
        recipe: AnyRecipe = msgspec.convert(written, AnyRecipe)
    except OSError as error:
        raise UnbraidError(
            f"{name_or_path}: is neither a model nor a recipe ({error.strerror}); "
            f"give a TOML file, or one of {', '.join(MODELS)}"
        ) from error
    except ValueError as error:
        raise UnbraidError(f"{name_or_path}: {error}; see the settings in docs/pairs.md") from error
    return recipe
