"""The network's size."""

from typing import Annotated

from msgspec import Meta

from unbraid.training.policy import Count, Fraction, PolicySettings, Positive


class NetworkSettings(PolicySettings, tag="network"):
    """Our own network: each message is read once, in context, and its best candidates twice."""

    look_ahead: Annotated[int, Meta(ge=1, le=100)] = 24
    """Later messages that the features and each attention layer read."""
    context: Positive = 47
    """Earlier messages that each attention layer reads."""
    token_width: Positive = 128
    encoder_layers: Count = 0
    """The first layers of `encoder`, a BERT, that read each message. `token_width` and the next two
    must then be its sizes. With none, the table is the principal components of its embeddings."""
    encoder_heads: Positive = 12
    encoder_inner_width: Positive = 1536
    topic_width: Count = 0
    """Of a vector that serves only to say how alike two texts are. With none, `width`'s does."""
    width: Positive = 128
    """Of a message's vector."""
    heads: Positive = 4
    relation_width: Positive = 16
    context_layers: Positive = 2
    """Attention layers before the first scores."""
    draft_width: Positive = 48
    """Of the layer that scores every candidate."""
    refinements: Count = 1
    """Rounds that each add an attention layer and rescore the shortlist."""
    shortlist: Annotated[int, Meta(ge=4)] = 12
    refinement_width: Positive = 96
    dropout: Fraction = 0.1
    token_masking: Fraction = 0.08
    temperature: Annotated[float, Meta(gt=0)] = 1.0
    """The last logits are divided by it. A recipe's `calibrate_on` sets it."""

    def __post_init__(self) -> None:
        if max(self.look_ahead, self.context, self.shortlist) > self.window:
            raise ValueError("`look_ahead`, `context` and `shortlist` must fit in `window`")
        if self.width % self.heads or self.width % DOTS:
            raise ValueError(f"`width` must be a multiple of `heads` and of {DOTS}")
        if self.encoder_layers and self.token_width % self.encoder_heads:
            raise ValueError("`token_width` must be a multiple of `encoder_heads`")


DOTS = 8  # Dot products between a message's vector and a candidate's, in the first scores.
