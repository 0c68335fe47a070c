"""Messages to links: encoding, features, a model's scores, and decoding."""

from unbraid.linking.decoding import Decoding
from unbraid.linking.folder import ModelFolder
from unbraid.linking.linker import link
from unbraid.linking.scoring import Model

__all__ = ["Decoding", "Model", "ModelFolder", "link"]
