"""A model's card, written from what is known of it."""

from collections.abc import Mapping, Sequence

from unbraid.linking.folder import Manifest

RECIPE, CARD = "recipe.toml", "README.md"
_COLUMNS = {
    "link_f1": "link F1",
    "vi": "VI",
    "one_to_one": "one-to-one",
    "exact_f1": "exact F1",
    "parent_found": "parent found",
    "starts": "starts",
    "calibration_error": "calibration error",
}


def model_card(
    name: str,
    manifest: Manifest,
    origin: str,
    scores: Mapping[str, Mapping[str, float]],
    weaknesses: Sequence[str],
) -> str:
    """Markdown. `origin` says how it was made, and `scores` holds the metrics of each dev set."""
    reach = manifest.reach
    columns = [key for key in _COLUMNS if any(key in each for each in scores.values())]
    table = [["dev set", *map(_COLUMNS.__getitem__, columns)], ["---"] * (len(columns) + 1)]
    for data, figures in scores.items():
        table.append([data, *(f"{figures[key]:.1f}" if key in figures else "" for key in columns)])
    limits = [
        f"It finds a parent only among the {reach.window} messages before; a platform's own "
        "replies may reach any way back.",
        *weaknesses,
    ]
    sections = {
        f"# {name}": f"An unbraid model in format {manifest.format}. A message's scores depend on "
        f"at most {reach.behind} earlier and {reach.ahead} later messages.",
        "## Recipe": origin,
        "## Data and credits": _bullets(manifest.credits) or "Its recipe credits no data.",
        "## Measured scores": "\n".join(f"| {' | '.join(row)} |" for row in table)
        if scores
        else "Its recipe names no dev set.",
        "## Weaknesses": _bullets(limits),
    }
    return "\n".join(f"{heading}\n\n{body}\n" for heading, body in sections.items())


def _bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
