import os
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

pytest.importorskip("fastapi")
httpx = pytest.importorskip("httpx")


@contextmanager
def running(*arguments, **environment):
    """`unbraid serve` on a free loopback port. Its `log` is there once it has stopped."""
    command = [sys.executable, "-m", "unbraid", "serve", "--port", "0", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                service = SimpleNamespace(url=url, client=client, process=process)
                yield service
        finally:
            process.terminate()
        service.log = process.communicate(timeout=30)[0]


@pytest.fixture(scope="session")
def start():
    return running


@pytest.fixture(scope="package")
def service():
    with running("--max-body-mb", "5") as service:
        yield service


@pytest.fixture(scope="package")
def locked():
    with running(UNBRAID_TOKEN="sesame") as service:
        yield service


@pytest.fixture
def client(service):
    return service.client
