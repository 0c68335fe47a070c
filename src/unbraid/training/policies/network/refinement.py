"""Second thoughts: a message's best candidates, rescored by what is believed of the others."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from unbraid.linking.features import PAIR_FEATURES, WITNESSES
from unbraid.training.policies.network.bands import Memory, pick
from unbraid.training.policies.network.draft import LIKENESSES
from unbraid.training.policies.network.settings import NetworkSettings
from unbraid.training.policy import RULED_OUT

RIVALS = 4  # The best candidates, which are asked about the others as the witnesses are.
BELIEFS = 2  # The probabilities of "is the parent" and of "is in the same conversation".
_EVIDENCE = BELIEFS * (WITNESSES + RIVALS + 3) + 1


class Refinement(nn.Module):
    def __init__(self, settings: NetworkSettings) -> None:
        super().__init__()
        width, hidden = settings.width, settings.refinement_width
        self.shortlist = settings.shortlist
        self.norm = nn.LayerNorm(width)
        self.as_message, self.as_candidate = (
            nn.Linear(width, 2 * hidden),
            nn.Linear(width, 2 * hidden),
        )
        self.from_pair = nn.Linear(PAIR_FEATURES + LIKENESSES + _EVIDENCE, hidden, bias=False)
        self.deeper = nn.Linear(hidden, hidden)
        self.from_rivals, self.last = (
            nn.Linear(hidden, hidden),
            nn.Linear(hidden, hidden, bias=False),
        )
        self.out = nn.Linear(hidden, 2)
        nn.init.zeros_(self.out.weight)

    def forward(
        self,
        vectors: Tensor,
        facts: Tensor,
        witnesses: Tensor,
        logits: Tensor,
        beliefs: Tensor,
        memory: Memory,
    ) -> Tensor:
        """[2, message, candidate] logits again. Those off the shortlist stay as they are."""
        window = memory.window
        rows = torch.arange(vectors.shape[0], device=vectors.device)[:, None]
        links = logits[0].detach()
        # A start is always on the shortlist, and first.
        best = pad(links[:, 1:].topk(self.shortlist - 1, dim=1).indices + 1, (1, 0))
        cells = rows * (window + 1) + best  # [message, shortlist]
        own_links = links.gather(1, best)[..., None]
        possible = own_links > RULED_OUT / 2

        with torch.no_grad():
            table = memory.table(beliefs.flatten(1)).unflatten(1, (window + 1, BELIEFS))
            own = pick(beliefs.flatten(0, 1), cells)
            asked = torch.cat(
                [witnesses, best[:, 1 : RIVALS + 1] * possible[:, 1 : RIVALS + 1, 0]], 1
            )
            answers = _between(table, rows + window, best, asked)
            rivals = answers[:, :, WITNESSES:].transpose(1, 2).flatten(2)
            evidence = [
                answers.flatten(2),
                # Is it with the likely parent?
                (own[:, None, 1 : RIVALS + 1, 0] @ rivals).reshape_as(own),
                _since(table, rows + window, best),
                own,
                (own[..., :1] + 1e-4).log() / 4,
            ]
        normed = self.norm(vectors)
        mine, my_factor = self.as_message(normed)[:, None].chunk(2, dim=2)
        theirs, their_factor = (
            pick(memory.table(half), rows + window - best)
            for half in self.as_candidate(normed).chunk(2, dim=1)
        )
        hidden = self.from_pair(torch.cat([pick(facts.flatten(0, 1), cells), *evidence], dim=2))
        hidden = (hidden + mine + theirs + my_factor * their_factor).relu()
        hidden = self.deeper(hidden).relu() * possible  # [message, shortlist, hidden]
        hidden = (self.last(hidden) + self.from_rivals(hidden.amax(dim=1))[:, None]).relu()
        change = self.out(hidden).float().permute(2, 0, 1)
        return logits.scatter_add(2, best.expand(2, -1, -1), change)


def _between(table: Tensor, rows: Tensor, best: Tensor, asked: Tensor) -> Tensor:
    """[message, shortlist, asked, BELIEFS]: the beliefs about each candidate and each one asked.

    Both are given as distances back from `rows` of `table` [row, candidate, BELIEFS].
    """
    candidates = table.shape[1]
    best, asked = best[:, :, None], asked[:, None]
    later, gap = rows[:, None] - torch.minimum(best, asked), (best - asked).abs()
    cell = (later * candidates + gap + 1) * ((asked != 0) & (gap < candidates))
    return pick(pad(table.flatten(0, 1), (0, 0, 1, 0)), cell)


def _since(table: Tensor, rows: Tensor, best: Tensor) -> Tensor:
    """[message, shortlist, BELIEFS]: the replies that each candidate has had, and how far its
    conversation has run on, before the message came.
    """
    count, candidates = table.shape[:2]
    distance = torch.arange(candidates, device=table.device)
    later = (torch.arange(count, device=table.device)[:, None] + distance).clamp(max=count - 1)
    towards = pick(table.flatten(0, 1), later * candidates + distance)  # [row, distance, BELIEFS]
    before = ((distance[:, None] < distance) & (distance[:, None] > 0)).to(table.dtype)
    totals = (towards.transpose(1, 2) @ before).transpose(1, 2)
    return pick(totals.flatten(0, 1), (rows - best) * candidates + best).log1p()
