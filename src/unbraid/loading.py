"""A model's name or folder to a model that is ready to run."""

import os
from functools import cache
from pathlib import Path

from unbraid.errors import needs_extra
from unbraid.linking import Model, ModelFolder
from unbraid.linking.folder import MANIFEST, folder_of, shipped_names

DEFAULT_MODEL = "base"
ModelChoice = str | os.PathLike[str] | Model


def load_model(model: ModelChoice = DEFAULT_MODEL) -> Model:
    """A shipped model by its name, or a folder that `unbraid train` wrote."""
    if isinstance(model, Model):
        return model
    return _load_once(str(model)) if model in shipped_names() else _load(model)


def locate(model: str | os.PathLike[str]) -> str:
    """A name for the model that does not depend on the working directory."""
    is_folder = model not in shipped_names() and Path(model).is_dir()
    return os.fspath(Path(model).absolute() if is_folder else model)


def fingerprint(model: str | os.PathLike[str]) -> bytes:
    """What tells one model from another: its manifest, which has each file's checksum."""
    manifest = folder_of(model) / MANIFEST
    return manifest.read_bytes() if manifest.is_file() else b""


def _load(name_or_path: str | os.PathLike[str]) -> Model:
    folder = ModelFolder(name_or_path)
    if folder.is_exported:
        return folder.exported_model()
    with needs_extra("train"):
        from unbraid.training.storage import runnable_model
    return runnable_model(folder)


_load_once = cache(_load)
