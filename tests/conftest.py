import gc
import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock

from venustas import Study, VenustasError

gc.set_threshold(10_000)  # as the command line does
# For the processes that run the tests, which fill both cores already. glibc would hand each large
# array back to the system, and take its pages anew for the next.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**25))
os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**28))

# The first file compiles most kernels on one core, while the other core takes the files that need
# none of them. The longest files come next, so that both cores finish together.
_EARLY = (
    *("test_run", "test_claims", "test_ranking", "search/", "test_layout", "test_jit"),
    *("test_machine", "test_mending", "test_picturefile", "test_spreadsheets", "solid/"),
    *("test_programs", "test_jobs", "web/", "test_taste", "test_judge"),
)


def pytest_collection_modifyitems(items):
    def place(item):
        file = item.nodeid.partition("::")[0]
        return next((k for k, name in enumerate(_EARLY) if name in file), len(_EARLY))

    items.sort(key=place)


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
def master_study(tmp_path_factory, worker_id):
    """80 plain cubes of 5 levels, with the starter judge. Tests that change it use `study`."""
    own = tmp_path_factory.getbasetemp()
    home = own if worker_id == "master" else own.parent  # which all workers share
    with FileLock(home / "master.lock"):
        if not (home / "master").exists():
            made = Study.create(own / "unfinished", levels=5, ornament="none")
            made.generate(80)
            made.train()
            made.explain()  # or each test's first job would draw the same drafts for its report
            made.path.rename(home / "master")
    return Study(shutil.copytree(home / "master", tmp_path_factory.mktemp("own") / "study"))


@pytest.fixture
def study(master_study, tmp_path):
    return Study(shutil.copytree(master_study.path, tmp_path / "étude one"))
