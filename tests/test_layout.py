import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def imported(path):
    """The first name of each import, seen from inside `venustas`."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            inside = [*package[: len(package) + 1 - node.level], *(node.module or "").split(".")]
            yield "." + inside[0]
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")[0]
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)


@pytest.mark.parametrize(
    ("package", "allowed"),
    [("forms", {".forms"}), ("models", {".models"}), ("search", {".search", ".forms", ".models"})],
)
def test_imports_run_one_way(package, allowed):
    names = {name for path in (ROOT / package).rglob("*.py") for name in imported(path)}
    assert {name for name in names if name.startswith(".")} == allowed
    assert not names & {"venustas", "forms", "models", "search"}


def test_importing_loads_no_heavy_library():
    code = "import sys, venustas.cli.commands; venustas.Study; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "venustas.study" in loaded
    assert not {"tensorflow", "numba", "scipy", "pydantic", "trimesh"} & set(loaded)
