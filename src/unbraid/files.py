"""Outputs that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from unbraid.errors import UnbraidError


@contextmanager
def replacing(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a free path whose file or folder replaces `target` if the block succeeds.

    An unwritable place is refused on entry, before any work. A folder replaces only a folder;
    the caller decides whether that one may go.
    """
    final = Path(target).resolve()
    try:
        staging = Path(tempfile.mkdtemp(prefix=".unbraid-", dir=final.parent))
    except OSError as error:
        raise _unwritable(target, error) from error
    try:
        draft = staging / "new" / final.name
        draft.parent.mkdir()
        yield draft
        try:
            if final.exists():
                shutil.copymode(final, draft)
            if draft.is_dir() and final.is_dir():
                final.rename(staging / "old")
            draft.replace(final)
        except OSError as error:
            raise _unwritable(target, error) from error
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _unwritable(target: str | os.PathLike[str], error: OSError) -> UnbraidError:
    return UnbraidError(f"{target}: cannot be written ({error.strerror}); choose another path")
