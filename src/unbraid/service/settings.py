"""Where the service listens, and its limits."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from cyclopts.validators import Number

from unbraid.loading import DEFAULT_MODEL

_Positive = Annotated[int, Parameter(validator=Number(gt=0))]


@Parameter(name="*")
@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    """The address to listen on. Any but a loopback address needs a token."""
    port: Annotated[int, Parameter(validator=Number(gte=0, lte=65535))] = 8000
    """0 takes any free port."""
    token: Annotated[str | None, Parameter(env_var="UNBRAID_TOKEN")] = field(
        default=None, repr=False
    )
    """The bearer token that requests must carry."""
    model: str = DEFAULT_MODEL
    """A shipped model's name, or a model's folder."""
    state: Path | None = None
    """A file that keeps the live channels across restarts."""
    max_body_mb: _Positive = 100
    """The largest export or list of messages, in megabytes."""
    max_channels: _Positive = 10_000
    """The most live channels."""
