"""Structural BERT (Ma et al. 2022), the policy of Bhukar et al. 2023."""

from unbraid.training.policies.structural_bert.policy import StructuralBert, StructuralBertSettings

__all__ = ["StructuralBert", "StructuralBertSettings"]
