import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def folder_from(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def data():
    """The public corpora (docs/data.md)."""
    return folder_from("UNBRAID_DATA")


@pytest.fixture(scope="session")
def format_samples():
    """Public sample exports, with their manifest."""
    return folder_from("UNBRAID_FORMAT_SAMPLES")


@pytest.fixture
def cli(capfd):
    """Run `unbraid` in this process; gives (exit status, standard output, standard error)."""
    from unbraid.cli import main

    def run(*arguments):
        status = 0
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capfd.readouterr()

    return run
