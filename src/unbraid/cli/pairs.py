"""`unbraid pairs build | train | eval | predict`"""

import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from unbraid import pairs
from unbraid.cli.options import Flag, Folder, Inputs, JsonlOutput, Reading
from unbraid.cli.sparing import spare_inputs
from unbraid.outputs import write_records
from unbraid.pairs.api import CANDIDATES
from unbraid.pairs.labels import LARGEST_POST
from unbraid.pairs.sets import Part, Split, Task

app = App(name="pairs", help="Classify pairs of messages: same thread, or direct reply.")
logger = logging.getLogger(__name__)


@app.command
def build(
    inputs: Inputs,
    /,
    *,
    output: Folder,
    task: Task = "direct-reply",
    split: Split = "time",
    heuristic: Flag = False,
    largest_post: int = LARGEST_POST,
    seed: int = 0,
    reading: Reading | None = None,
) -> None:
    """Make labelled pairs from a chat's replies, threads or annotations.

    Parameters
    ----------
    output
        The pair set's folder.
    task
        What makes a pair positive.
    split
        How to divide the pairs 72/8/20 into training, validation and test.
    heuristic
        Take each message as the reply to the one before, for a chat with no labels.
    largest_post
        Drop Reddit posts with more comments than this.
    seed
        For the draws of negatives and of a random split.
    """
    choices = asdict((reading or Reading()).options())
    pair_set = pairs.build(
        inputs,
        task,
        split=split,
        heuristic=heuristic,
        largest_post=largest_post,
        seed=seed,
        **choices,
    )
    pair_set.save(output)
    logger.info("%s", pair_set)


@app.command
def train(
    pair_set: Path,
    /,
    *,
    model: str,
    output: Folder,
    encoder: str | None = None,
    vectors: Path | None = None,
    independent: bool | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    work: Path | None = None,
    device: str | None = None,
) -> None:
    """Train a pair model. Run it again to resume.

    Parameters
    ----------
    pair_set
        A folder that `pairs build` wrote.
    model
        shcnn, gcnn-lstm, dual-attention, aoa, bert-spc, bert-spc-aoa, cosine, context, or a
        recipe's TOML file.
    output
        The model's folder.
    encoder
        A pretrained encoder's Hugging Face name or folder.
    vectors
        A GloVe text file, for the first four models. By default, the encoder's embedding table.
    independent
        Give each message an encoder of its own, in the first four models.
    epochs
        In place of the recipe's.
    seed
        In place of the recipe's.
    work
        Where the checkpoint and the log go. By default, OUTPUT.work.
    device
        A PyTorch device. By default, a GPU if there is one.
    """
    flags: dict[str, Any] = {"encoder": encoder, "vectors": vectors, "independent": independent}
    flags |= {"epochs": epochs, "seed": seed}
    settings = {name: value for name, value in flags.items() if value is not None}
    pairs.train(pair_set, model, output, work=work, device=device, **settings)


@app.command(name="eval")
def evaluate(
    model: Path,
    pair_set: Path,
    /,
    *,
    part: Part = "test",
    as_json: Annotated[Flag, Parameter(name="--json")] = False,
) -> None:
    """Score a pair model, at the threshold that its validation pairs chose.

    Parameters
    ----------
    model
        A folder that `pairs train` wrote.
    pair_set
        A folder that `pairs build` wrote.
    part
        Which pairs to score.
    as_json
        Print JSON instead of a table.
    """
    scores = pairs.evaluate(model, pair_set, part)
    print(json.dumps(asdict(scores)) if as_json else scores.table())


@app.command
def predict(
    model: Path,
    inputs: Inputs,
    /,
    *,
    output: JsonlOutput = None,
    candidates: int = CANDIDATES,
    questions: Flag = False,
    reading: Reading | None = None,
) -> None:
    """Score the nearby pairs of any chat, or a pair set's test part.

    Parameters
    ----------
    model
        A folder that `pairs train` wrote.
    candidates
        Pair each message with so many before it, within an hour.
    questions
        Keep each message's likeliest pair, if it is positive and answers another's question.
    """
    spare_inputs(inputs, output)
    find = pairs.question_answers if questions else pairs.predict
    source = inputs[0] if len(inputs) == 1 else inputs
    choices = asdict((reading or Reading()).options())
    write_records(find(model, source, candidates=candidates, **choices), output)
