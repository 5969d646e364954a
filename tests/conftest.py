from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """Public meshes and votes, in a folder beside the checkout. Without it, the test is skipped."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "meshes").is_dir():
        pytest.skip("there is no ../shared folder of public data")
    return folder
