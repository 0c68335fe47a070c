import json
import logging

import pytest

from unbraid import read


@pytest.fixture
def write(tmp_path):
    """Write text, bytes or JSON under a name in a fresh folder; gives the path."""

    def write(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def fields():
    """Read a source; gives the named fields of each message, with times in ISO form."""

    def fields(source, names, **options):
        def value(message, name):
            found = getattr(message, name)
            return found.isoformat() if name == "time" and found else found

        rows = [
            tuple(value(each, name) for name in names.split()) for each in read(source, **options)
        ]
        return rows if " " in names else [row[0] for row in rows]

    return fields


@pytest.fixture
def notices(caplog, monkeypatch):
    """What the readers log, even after a command has taken over the logger."""
    monkeypatch.setattr(logging.getLogger("unbraid"), "propagate", True)
    caplog.set_level(logging.INFO, "unbraid")
    return caplog
