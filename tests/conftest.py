import gc
import os
import shutil
from pathlib import Path

import pytest

from venustas import Study, VenustasError

gc.set_threshold(10_000)  # as the command line does


@pytest.fixture(scope="session", autouse=True)
def own_ledger(tmp_path_factory):
    """The tests' exports stay out of the ledger of whoever runs them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def shared():
    """Public meshes and votes, in a folder beside the checkout. Without it, the test is skipped."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "meshes").is_dir():
        pytest.skip("there is no ../shared folder of public data")
    return folder


@pytest.fixture(scope="session")
def opengl():
    """Skips the test where OpenGL is missing, except in CI, which installs it."""
    from venustas.forms.rendering.opengl import require_opengl

    try:
        require_opengl()
    except VenustasError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def teacher():
    """Skips the test where the teacher cannot be downloaded, except in CI."""
    from venustas.judging.features import require_network

    try:
        require_network("colour")
    except VenustasError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def master_study(tmp_path_factory):
    """80 plain cubes of 5 levels, with the starter judge. Tests that change it use `study`."""
    made = Study.create(tmp_path_factory.mktemp("master") / "study", levels=5, ornament="none")
    made.generate(80)
    made.train()
    made.explain()  # or each test's first job would draw the same thousand drafts for its report
    return made


@pytest.fixture
def study(master_study, tmp_path):
    return Study(shutil.copytree(master_study.path, tmp_path / "étude one"))
