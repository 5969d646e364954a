import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from venustas.forms.rendering import ahead


@pytest.fixture
def started(monkeypatch, tmp_path):
    """The children that were started for an empty cache. Each fails at once."""
    children = []

    def failing(part):
        children.append(subprocess.Popen([sys.executable, "-S", "-c", "raise SystemExit(1)"]))
        return children[-1]

    monkeypatch.setattr(ahead, "usable_cores", lambda: 2)
    monkeypatch.setattr(ahead, "missing_cache", lambda _: tmp_path)
    monkeypatch.setattr(ahead, "_rehearsal", failing)
    return children


def test_children_that_fail_are_not_started_again_by_each_thread(started):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(ahead.compile_ahead, [object()] * 4))
    assert [child.returncode for child in started] == [1] * len(ahead.PARTS)


def test_a_file_system_without_locks_compiles_on_first_use(started, monkeypatch):
    def refuse(*_):
        raise NotImplementedError

    monkeypatch.setattr(ahead.FileLock, "acquire", refuse)
    ahead.compile_ahead(object())
    assert not started
