import os
from pathlib import Path

import pytest

from venustas import VenustasError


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
    from venustas.forms.opengl import require_opengl

    try:
        require_opengl()
    except VenustasError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
