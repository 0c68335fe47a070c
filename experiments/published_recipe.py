"""The paper's own recipe, cut to what one core can run: two steps a stage, of short episodes."""

import logging
import re
import resource
import tempfile
from pathlib import Path

from unbraid.training import train

if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("unbraid").setLevel(logging.INFO)
    recipe = Path("recipes/paper/structural-bert.toml").read_text().partition("[dev]")[0]
    recipe = re.sub(r"(?m)^steps = .*", "steps = 2", recipe)
    recipe = re.sub(r"(?m)^crop = .*", "crop = 14", recipe)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "published.toml").write_text(recipe)
        train(Path(folder, "published.toml"), Path(folder, "model"))
    usage = resource.getrusage(resource.RUSAGE_SELF)
    print(f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU, {usage.ru_maxrss / 2**20:.1f} GiB")
