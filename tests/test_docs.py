"""The manual's commands and snippets run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# Installing is CI's part. Long training, servers and clusters have tests of their own.
NOT_HERE = re.compile(
    r"pip install|unbraid (train|adapt|serve|pairs train)|^(curl|dask) |(experiments|benchmarks)/"
    r"|runs/",
    re.MULTILINE,
)


def snippets():
    for page in PAGES:
        for number, (language, code) in enumerate(BLOCK.findall(page.read_text("utf-8"))):
            if not NOT_HERE.search(code):
                yield pytest.param(language, code, id=f"{page.stem}-{number}")


@pytest.mark.parametrize(("language", "code"), list(snippets()))
def test_a_snippet_runs(language, code, tmp_path, request):
    for name in ("examples", "recipes"):
        (tmp_path / name).symlink_to(ROOT / name)
    if "data/" in code:
        (tmp_path / "data").symlink_to(request.getfixturevalue("data"))
    program = ["bash", "-eo", "pipefail"] if language == "sh" else [sys.executable]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    finished = subprocess.run(
        [*program, "-c", code], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert finished.returncode == 0, finished.stderr.decode()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
