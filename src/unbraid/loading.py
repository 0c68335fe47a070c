"""A model's name or folder to a model that is ready to run."""

import os
from functools import cache

from unbraid.errors import needs_extra
from unbraid.linking import Model, ModelFolder
from unbraid.linking.folder import SHIPPED

DEFAULT_MODEL = "fast"
ModelChoice = str | os.PathLike[str] | Model


def load_model(model: ModelChoice = DEFAULT_MODEL) -> Model:
    """A shipped model by its name, or a folder that `unbraid train` wrote."""
    if isinstance(model, Model):
        return model
    is_shipped = isinstance(model, str) and model.isalpha() and (SHIPPED / model).is_dir()
    return _load_once(model) if is_shipped else _load(model)


def _load(name_or_path: str | os.PathLike[str]) -> Model:
    folder = ModelFolder(name_or_path)
    if folder.is_exported:
        return folder.exported_model()
    with needs_extra("train"):
        from unbraid.training.storage import runnable_model
    return runnable_model(folder)


_load_once = cache(_load)
