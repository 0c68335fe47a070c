import io

import pytest

from unbraid.cli import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "patience", "shown"),
    [(Terminal, -1, True), (Terminal, 60, False), (io.StringIO, -1, False)],
)
def test_the_bar_shows_only_for_long_work_on_a_terminal(monkeypatch, stream, patience, shown):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", errors := stream())
    monkeypatch.setattr(progress, "PATIENCE", patience)
    assert list(progress.with_progress(iter(range(2000)))) == list(range(2000))
    assert ("2,000 messages" in errors.getvalue()) is shown
