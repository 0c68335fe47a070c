"""unbraid as its users start it: a command, or a server on loopback."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPResponse

import psutil

UNBRAID = [sys.executable, "-m", "unbraid"]


@contextmanager
def serving(*options: str) -> Iterator[tuple[psutil.Process, str]]:
    """The server's process and its address."""
    command = [*UNBRAID, "serve", "--port=0", *options]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server, server.stderr.readline().strip().rpartition("/")[2]
        finally:
            server.terminate()


def request(connection: HTTPConnection, path: str, body=None) -> HTTPResponse:
    connection.request("POST" if body else "GET", path, body)
    response = connection.getresponse()
    assert response.status == 200, response.read()
    return response
