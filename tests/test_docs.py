"""The manual's commands and snippets run, and its links lead somewhere.

Each page runs in a miniature checkout: its `sh` and `python` blocks, and the `python` commands in
its prose. Installing and testing are the part of .ci/run, so only their extras are checked here.
"""

import re
import shlex
import shutil
import tomllib
from contextlib import chdir, suppress

import miniature
import pytest
from cyclopts import MissingArgumentError
from miniature import ROOT
from terminal import Terminal

import unbraid
from unbraid.cli.app import commands

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LEFT_TO_CI = re.compile(r"pip install|bash \.ci/run")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def mentioned(program, page):
    spans = (" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page)))
    return [span for span in spans if span.startswith(f"{program} ")]


@pytest.fixture(scope="module")
def pristine(tmp_path_factory, tiny_encoder):
    miniature.build(folder := tmp_path_factory.mktemp("miniature"), tiny_encoder)
    return folder


@pytest.fixture
def checkout(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "checkout")


@each_page
def test_a_page_runs(page, checkout, request):
    steps = [*blocks(page), ("sh", "\n".join(mentioned("python", page)))]
    typed = set()
    with Terminal(checkout) as terminal:
        for language, code in steps:
            if language == "python":
                terminal.python(code)
            elif language == "sh":
                lines = re.sub(r" +#.*|\\\n", "", code).splitlines()
                for line in map(miniature.shortened, filter(None, lines)):
                    if "$UNBRAID_DATA" in line:
                        request.getfixturevalue("data")
                    if line.startswith("curl") and not shutil.which("curl"):
                        pytest.skip("curl is not on PATH")
                    if line not in typed and not LEFT_TO_CI.search(line):
                        print("$", line)
                        terminal.shell(line)
                        typed.add(line)


@each_page
def test_the_files_that_a_page_shows_are_sound(page, pristine, tmp_path):
    from unbraid.training.recipe import load_recipe

    for language, code in blocks(page):
        assert language in ("sh", "python", "toml", "json", "text")
        (shown := tmp_path / "shown").write_text(code, "utf-8")
        if language == "toml" and "stages" in tomllib.loads(code):
            with chdir(pristine):
                assert load_recipe(shown).stages
        elif language == "json" and page.stem == "data":
            assert next(unbraid.read(shown)).time


def test_every_recipe_loads_at_its_full_size(pristine):
    from unbraid.pairs.recipe import load_recipe as load_pair_recipe
    from unbraid.training.recipe import load_recipe

    with chdir(pristine):
        for path in (ROOT / "recipes").rglob("*.toml"):
            assert (
                load_pair_recipe(path).epochs if "pairs" in path.parts else load_recipe(path).stages
            )


@each_page
def test_the_commands_options_and_extras_in_prose_exist(page):
    for fragment in mentioned("unbraid", page):
        with suppress(MissingArgumentError):
            arguments = shlex.split(fragment.partition(" < ")[0])[1:]
            commands().parse_args(arguments, exit_on_error=False, print_error=False)
    for extras in re.findall(r"pip install [^`\n]*?\.\[(.+?)\]", page.read_text("utf-8")):
        assert set(extras.split(",")) <= set(PROJECT["optional-dependencies"])


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", prose(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
