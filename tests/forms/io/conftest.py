import pytest

from venustas.forms.io.cagefile import read_cage


@pytest.fixture
def notes():
    return []


@pytest.fixture
def read(tmp_path, notes):
    def read(data, name="a.obj", **options):
        (tmp_path / name).write_bytes(data)
        notes.clear()
        return read_cage(tmp_path / name, note=notes.append, **options)

    return read
