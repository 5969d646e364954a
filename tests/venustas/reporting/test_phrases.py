import shlex
from html import unescape

import pytest

from venustas.reporting.phrases import naming


@pytest.mark.parametrize("path", ["work/s1", "my study", "it's $HOME; STUDY", r"a\1"])
def test_a_command_names_the_study_so_that_a_shell_finds_it(path):
    sentence = naming("The STUDY needs `venustas run STUDY --time 8h`.", path)
    assert sentence.startswith("The STUDY needs")
    assert shlex.split(sentence.split("`")[1]) == ["venustas", "run", path, "--time", "8h"]


def test_the_reports_commands_work_from_any_folder(study):
    report = unescape(study.report().read_text("utf-8"))
    assert f"<code>venustas run '{study.path}'</code>" in report
