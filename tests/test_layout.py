import ast
import re
import shutil
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).parents[1]


# A package imports only those before it. A name with a dot lies inside `forms`.
_ORDER = """
    forms.errors forms.jit forms.lanes forms.frozen forms.machine forms.memory forms.geometry
    forms.elements forms.io forms.recipes forms.ornament forms.subdivision forms.rendering
    forms.measures forms.solid forms.studio models search progress options checks store library
    votes
    judging explain reporting jobs exports operations web api cli __main__
"""
LAYERS = _ORDER.split()
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    .removeprefix("venustas.")
    .removesuffix(".__init__"): path
    for package in ("venustas", "forms", "models", "search")
    for path in (ROOT / package).rglob("*.py")
    if path != ROOT / "venustas/__init__.py"
}


def imports_of(module):
    """Our modules that it imports anywhere: at the top, inside a function, or only for types."""
    path = SOURCES[module]
    package = module.split(".")[: None if path.name == "__init__.py" else -1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = [*package[: len(package) + 1 - node.level], *filter(None, [node.module])]
            for alias in node.names:
                inner = ".".join([*base, alias.name])
                yield inner if inner in SOURCES else ".".join(base)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = (
                [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
            )
            assert not {name.split(".")[0] for name in names} & {
                "venustas",
                "forms",
                "models",
                "search",
            }


IMPORTS = {module: set(imports_of(module)) for module in SOURCES}


def layer(module):
    return LAYERS.index(".".join(module.split(".")[: 1 + module.startswith("forms.")]))


def test_imports_follow_the_order_of_the_layers():
    pairs = [(module, other) for module in IMPORTS for other in IMPORTS[module]]
    assert len(pairs) > 500
    assert [(module, other) for module, other in pairs if layer(other) > layer(module)] == []
    assert [pair for pair in pairs if pair[0].startswith("models") and "forms" in pair[1]] == []


def test_no_modules_import_each_other_in_a_circle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(SOURCES)


def test_only_the_store_speaks_sql():
    pattern = r"import sqlite3|\b(SELECT|INSERT|UPDATE|DELETE FROM) |\._db\b"
    speakers = {
        name for name, path in SOURCES.items() if re.search(pattern, path.read_text("utf-8"))
    }
    assert {name.split(".")[0] for name in speakers} == {"store"}


def test_importing_loads_no_heavy_library():
    code = "import sys, venustas.cli.commands; venustas.Study; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "venustas.api" in loaded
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
