import ast
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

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


def test_the_wheel_holds_every_file_of_the_four_folders_under_venustas_alone(tmp_path):
    """Built as from a clone on Windows, where the links in venustas/ lead nowhere."""
    inner, expected = ("forms", "models", "search"), set()
    for folder in ("venustas", *inner):
        left_out = shutil.ignore_patterns("__pycache__", ".*", *inner)
        copy = shutil.copytree(ROOT / folder, tmp_path / folder, ignore=left_out)
        names = (path.relative_to(tmp_path) for path in copy.rglob("*") if path.is_file())
        expected |= {"venustas/" * (folder in inner) + name.as_posix() for name in names}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    code = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    with ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
