"""A recipe: a TOML file that says which policy to train, on what, and in which stages."""

import glob
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from unbraid.errors import UnbraidError
from unbraid.training.optimisation import Rate, Schedule
from unbraid.training.policies import any_settings
from unbraid.training.policy import Count, Fraction, PolicySettings, Positive
from unbraid.training.rewards import Baseline, RewardName
from unbraid.training.reweaving import Reweaving

Paths = Annotated[list[str], Meta(min_length=1)]
RewardWeights = Annotated[dict[RewardName, Annotated[float, Meta(gt=0)]], Meta(min_length=1)]


class Source(Struct, forbid_unknown_fields=True):
    """Chat to learn from."""

    paths: Paths
    """Files, folders or glob patterns, from the working directory."""
    share: Annotated[float, Meta(gt=0)] = 1.0
    """Its weight among the stage's sources."""
    channels: list[str] = []
    """Use only these channels. By default, all."""
    skip_channels: list[str] = []
    last: Positive | None = None
    """Of unlabelled chat, use only so many messages from the end of each channel."""
    reweave: Reweaving | None = None
    """In place of annotated logs, quiet channels woven from them."""
    prompt_minutes: Count = 0
    """A native reply that ends a shorter silence than this also teaches that it is no start."""
    start_minutes: Positive | None = None
    """A message that ends so long a silence, with no native reply or mention, counts as a start."""
    ignore_native: bool = False
    """Of unlabelled chat, hide the platform's replies and threads from the teachers too."""
    credit: str = ""
    """Whose data it is, for the model's card."""

    def wants(self, channel: str) -> bool:
        return channel in (self.channels or [channel]) and channel not in self.skip_channels


class Origin(Struct, forbid_unknown_fields=True, frozen=True):
    """A model, or a recipe to train one by."""

    model: str | None = None
    """A shipped model's name, or a folder."""
    recipe: str | None = None
    """A file beside this one."""
    seed: Count = 0

    def __post_init__(self) -> None:
        if (self.model is None) == (self.recipe is None):
            raise ValueError("Give either `model` or `recipe`")


class Stage(Schedule, tag_field="kind", kw_only=True):
    labelled: list[Source] = []
    """Chat with annotations, or with a platform's own replies."""

    def sources(self) -> list[Source]:
        return self.labelled

    def __post_init__(self) -> None:
        if not self.sources():
            raise ValueError("A stage needs chat to learn from")


class Supervised(Stage, tag="supervised", kw_only=True):
    """Learn from crops of labelled chat."""

    crop: Positive = 256
    """Messages in a crop."""
    crops: Positive = 4
    """Crops in a step."""
    live_share: Fraction = 0.25
    """The share of crops that are read without look-ahead."""
    mention_deletion: Annotated[list[Fraction], Meta(min_length=1)] = msgspec.field(
        default_factory=lambda: [0.0]
    )
    """Each crop draws from these the share of its messages that lose their mentions."""
    pace_noise: Fraction = 0.0
    """The share of crops whose clock runs faster or slower."""
    jargon: Fraction = 0.0
    """The share of crops that get made-up local words, which overlap by chance."""
    conversation_weight: float = 0.5
    """Of the likelihood that the parent is in the right conversation."""
    together_weight: float = 2.5
    """Of the same-conversation loss, for a policy that has such scores."""
    meaning_weight: Rate = 0.0
    """Of the squared error of its topics' cosines, against those of its pretrained `encoder`."""


class SelfTraining(Supervised, tag="self-training", kw_only=True):
    """Learn from what teachers make of unlabelled chat."""

    unlabelled: Annotated[list[Source], Meta(min_length=1)]
    teachers: list[Origin] = []
    """Their probabilities are averaged. With none, the policy as it stands teaches itself."""

    def sources(self) -> list[Source]:
        return self.labelled + self.unlabelled


class Reinforce(Supervised, tag="reinforce", kw_only=True):
    """Sample links for each crop, its episode, and learn from their reward."""

    learning_rate: Rate = 1e-4
    crop: Annotated[int, Meta(ge=2, le=2048)] = 256
    reward: RewardName | RewardWeights = "tl_fbc_micro"
    """A metric, or several with their weights."""
    trajectories: Annotated[int, Meta(ge=2)] = 10
    """The ways of linking each episode that are sampled."""
    baseline: Baseline = "mean"
    """What a reward is set against: the mean of all trajectories, the mean of the others, or,
    for each message, the same trajectory with that one link swapped."""
    entropy: Rate = 0.1
    """The weight of the mean entropy of a message's parent, against a reward from 0 to 1."""
    supervised_weight: Rate = 0.0
    """Of the supervised loss, as an anchor."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.meaning_weight:
            raise ValueError("A `reinforce` stage takes no `meaning_weight`")


AnyStage = Supervised | SelfTraining | Reinforce


class Recipe(Struct, forbid_unknown_fields=True, kw_only=True):
    seed: Count = 0
    policy: PolicySettings | None = None
    """A new policy."""
    start_from: str | Origin | None = None
    """Or a model to train further: a shipped name, a folder, or a table as for a teacher."""
    word_counts: list[str] = []
    """The chat that tells a new policy which words are common. By default, the first stage's."""
    stages: Annotated[list[AnyStage], Meta(min_length=1)]
    dev: dict[str, Source] = {}
    """Labelled chat to score, by name: the first while training, and all for the card."""
    calibrate_on: list[str] = []
    """The annotated sets of `dev` on which our network's `temperature` is fitted at the end."""
    weaknesses: list[str] = []
    """For the model's card."""

    def __post_init__(self) -> None:
        if (self.policy is None) == (self.start_from is None):
            raise ValueError("A recipe needs either a `[policy]` table or `start_from`")
        if unknown := set(self.calibrate_on) - set(self.dev):
            raise ValueError(f"`calibrate_on` names `{min(unknown)}`, which is not in `[dev]`")

    @property
    def start(self) -> Origin | None:
        return Origin(self.start_from) if isinstance(self.start_from, str) else self.start_from

    def origins(self) -> list[Origin]:
        """The models that it rests on."""
        taught = [stage for stage in self.stages if isinstance(stage, SelfTraining)]
        return [*filter(None, [self.start]), *(each for stage in taught for each in stage.teachers)]


def load_recipe(path: Path) -> Recipe:
    """The recipe, once its keys, values and paths are known to be good."""
    policy = ("policy", any_settings() | None, None)  # Users add kinds, so only now is it known.
    schema: Any = msgspec.defstruct("Recipe", [policy], bases=(Recipe,), kw_only=True)
    try:
        recipe: Recipe = msgspec.toml.decode(path.read_text("utf-8-sig"), type=schema)
    except OSError as error:
        raise UnbraidError(f"{path}: {error.strerror}; give a recipe's TOML file") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise UnbraidError(f"{path}: {error}; correct the recipe (docs/training.md)") from error
    sources = [source for stage in recipe.stages for source in stage.sources()]
    patterns = [each for source in [*sources, *recipe.dev.values()] for each in source.paths]
    for pattern in patterns + recipe.word_counts:
        if not expand([pattern]):
            raise UnbraidError(f"{path}: nothing is at {pattern}; fetch it (docs/data.md)")
    return recipe


def expand(patterns: list[str]) -> list[Path]:
    matches = ([each] if Path(each).exists() else glob.glob(each) for each in patterns)  # noqa: PTH207
    return [Path(path) for paths in matches for path in sorted(paths)]
