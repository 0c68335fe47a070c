"""Which policy each `kind` builds: ours, those of installed packages, and those registered.

A recipe or a model's folder can only choose among these. Neither can name code to import.
"""

import operator
from functools import cache, reduce
from importlib.metadata import entry_points
from typing import Any, TypeVar, get_type_hints

from unbraid.errors import UnbraidError
from unbraid.training.policies.feed_forward import FeedForward
from unbraid.training.policies.network import Network
from unbraid.training.policies.structural_bert import StructuralBert
from unbraid.training.policy import Policy, PolicySettings

ENTRY_POINTS = "unbraid.policies"

_P = TypeVar("_P", bound=type[Policy])
_registered: dict[str, type[Policy]] = {}


def register_policy(policy: _P) -> _P:
    """Let this process's recipes and models use `policy`, by the tag of its `settings` type."""
    _registered[_kind(_settings_of(policy))] = policy
    return policy


def policy_kinds() -> dict[str, type[Policy]]:
    policies: list[type[Policy]] = [Network, FeedForward, StructuralBert, *_installed()]
    return {_kind(_settings_of(policy)): policy for policy in policies} | _registered


def any_settings() -> Any:
    """The union of every kind's settings, for msgspec to decode."""
    return reduce(operator.or_, map(_settings_of, policy_kinds().values()))


def new_policy(settings: PolicySettings, vocabulary: int) -> Policy:
    """An untrained policy."""
    return policy_kinds()[_kind(type(settings))](settings, vocabulary)


def _kind(settings: type[PolicySettings]) -> str:
    return str(settings.__struct_config__.tag)


def _settings_of(policy: type[Policy]) -> type[PolicySettings]:
    settings: type[PolicySettings] | None = get_type_hints(policy).get("settings")
    if settings is None:
        raise UnbraidError(
            f"{policy.__name__}: has no settings of its own; annotate `settings` with a tagged "
            "subclass of PolicySettings (docs/policies.md)"
        )
    return settings


@cache
def _installed() -> list[type[Policy]]:
    return [entry.load() for entry in entry_points(group=ENTRY_POINTS)]
