"""Which network each recipe trains."""

from typing import Any

from unbraid.pairs.models import bert, context, words
from unbraid.pairs.models.scorer import PairNetwork
from unbraid.pairs.recipe import Recipe

_NETWORKS: dict[str, type[PairNetwork[Any]]] = {
    "shcnn": words.Shcnn,
    "gcnn-lstm": words.GcnnLstm,
    "dual-attention": words.DualAttention,
    "aoa": words.Aoa,
    "bert-spc": bert.BertSpc,
    "bert-spc-aoa": bert.BertSpcAoa,
    "cosine": bert.Cosine,
    "context": context.InContext,
}


def network_for(recipe: Recipe) -> type[PairNetwork[Any]]:
    return _NETWORKS[recipe.model]
