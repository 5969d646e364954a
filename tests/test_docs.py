"""The manual's examples work."""

import re
import shlex
from pathlib import Path

import pytest

from venustas import Recipe, Study, subdivide
from venustas.cli.arguments import build_parser
from venustas.store.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    texts = (page.read_text(encoding="utf-8") for page in PAGES)
    return [block for text in texts for block in re.findall(f"```{language}\n(.*?)```", text, re.S)]


def test_every_command_parses():
    commands = re.findall(r"\bvenustas ([^&#\n]+)", "".join(blocks("sh")).replace("\\\n", ""))
    assert len(commands) > 15
    for command in commands:
        build_parser().parse_args(shlex.split(command.split(" > ")[0]))


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.splitlines()[-1][:30])
def test_python_examples_run(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert "(3840, 4)" in capsys.readouterr().out


def test_example_recipes_and_settings_load(tmp_path):
    texts = blocks("json") + [path.read_text() for path in ROOT.glob("data/*/*.json")]
    assert len(texts) == 14
    for text in texts:
        (tmp_path / "r.json").write_text(text)
        assert len(subdivide(Recipe.load(tmp_path / "r.json")).faces) >= 384
    settings, ornament = blocks("toml")
    for text, size in ((settings, 1), (settings + ornament, 5)):
        (tmp_path / "study.toml").write_text(text)
        assert Settings.load(tmp_path).space.size == size


def test_the_example_votes_fit_a_default_study(tmp_path):
    study = Study.create(tmp_path / "trial")
    study.generate(40)
    assert study.import_votes(ROOT / "data/simulated-votes.csv")["imported"] == 40


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
