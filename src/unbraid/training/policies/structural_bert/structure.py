"""A message's candidates inform each other, by who wrote them and whom they mention."""

import torch
from torch import Tensor, nn


class SpeakerAttention(nn.Module):
    """Self-attention in which a candidate hears only those by the same speaker."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Linear(2 * width, width)

    def forward(self, pairs: Tensor, same_speaker: Tensor) -> Tensor:
        """[message, candidate, width] again. `same_speaker` is [message, candidate, candidate]."""
        itself = torch.eye(pairs.shape[1], dtype=torch.bool, device=pairs.device)
        unheard = ~(same_speaker | itself).repeat_interleave(self.attention.num_heads, dim=0)
        heard, _ = self.attention(pairs, pairs, pairs, attn_mask=unheard, need_weights=False)
        mixed: Tensor = self.mix(torch.cat([pairs, self.norm(pairs + heard)], dim=2))
        return mixed


class MentionGraph(nn.Module):
    """One r-GCN layer (Schlichtkrull et al. 2018) of two relations: mentions, is mentioned by."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weights = nn.Linear(3 * width, width)  # The self-loop's, then each relation's.

    def forward(self, nodes: Tensor, mentions: Tensor) -> Tensor:
        """[message, candidate, width] again. `mentions[:, i, j]`: i mentions the author of j."""
        means = [
            (edges / edges.sum(dim=2, keepdim=True).clamp(min=1)) @ nodes
            for edges in (mentions, mentions.mT)
        ]
        return torch.relu(self.weights(torch.cat([nodes, *means], dim=2)))


class SynLstm(nn.Module):
    """An LSTM with a second input gate and candidate, for a graph vector (Xu et al. 2021)."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        # Each input feeds the forget and output gates, then its own input gate and candidate.
        self.from_text = nn.Linear(width, 4 * hidden)
        self.from_graph = nn.Linear(width, 4 * hidden)
        self.from_state = nn.Linear(hidden, 6 * hidden, bias=False)

    def forward(self, text: Tensor, graph: Tensor, present: Tensor) -> Tensor:
        """Two of [message, step, width] to [message, step, hidden], skipping absent steps."""
        text_shared, text_own = self.from_text(text).chunk(2, dim=2)
        graph_shared, graph_own = self.from_graph(graph).chunk(2, dim=2)
        inputs = torch.cat([text_shared + graph_shared, text_own, graph_own], dim=2)
        state = cell = text.new_zeros(len(text), self.from_state.in_features)
        states = []
        for step, here in zip(inputs.unbind(1), present[..., None].unbind(1), strict=True):
            gates = (step + self.from_state(state)).chunk(6, dim=1)
            forget, output, text_gate, from_text, graph_gate, from_graph = gates
            added = (
                text_gate.sigmoid() * from_text.tanh() + graph_gate.sigmoid() * from_graph.tanh()
            )
            cell = torch.where(here, forget.sigmoid() * cell + added, cell)
            state = torch.where(here, output.sigmoid() * cell.tanh(), state)
            states.append(state)
        return torch.stack(states, dim=1)


class Structure(nn.Module):
    """The three in turn, the Syn-LSTM in both directions."""

    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.speakers = SpeakerAttention(width, heads)
        self.graph = MentionGraph(width)
        self.to_past, self.from_past = SynLstm(width, hidden), SynLstm(width, hidden)

    def forward(self, pairs: Tensor, authors: Tensor, mentioned: Tensor, present: Tensor) -> Tensor:
        """[message, candidate, width] to [message, candidate, 2 * hidden].

        `authors` [message, candidate] and `mentioned` [message, candidate, mention] hold people's
        codes, which are positive.
        """
        named = present & (authors > 0)
        linkable = present[:, :, None] & named[:, None]  # [message, candidate, candidate]
        same_speaker = linkable & (authors[:, :, None] == authors[:, None])
        mentions = linkable & (mentioned[:, :, None] == authors[:, None, :, None]).any(dim=3)
        steps = pairs, self.graph(self.speakers(pairs, same_speaker), mentions), present
        from_past = self.from_past(*(each.flip(1) for each in steps)).flip(1)
        return torch.cat([self.to_past(*steps), from_past], dim=2)
