"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class UnbraidError(Exception):
    """Bad input or settings. One line that names the file, the place, the cause and the remedy."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into its install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UnbraidError(
            f"{error.name} is not installed; add it with `pip install '.[{extra}]'` "
            "in unbraid's checkout"
        ) from error
