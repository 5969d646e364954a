"""Whatever a program passes, it gets a result or one line that says what is wrong."""

import numpy as np
import pytest
from studies import cast_simulated, contents

import venustas
from venustas import Study, VenustasError
from venustas.cli import main

CALLS = {
    "path must be text or a path": lambda s: Study(None),
    "levels must be a whole number": lambda s: Study.create(s.path / "new", levels="4"),
    "renderer must be one of numba, pyrender": lambda s: Study.create(s.path / "new", renderer=1),
    "count must be a whole number": lambda s: s.generate(1e3),
    "workers must be a whole number": lambda s: s.generate(90, workers=True),
    "evaluations must be a whole number": lambda s: s.optimize(evaluations="100"),
    "until must be text": lambda s: s.optimize(until=7),
    "require must be a list of text": lambda s: s.optimize(require={"convexity": 0.7}),
    "start must be text or a path or a Recipe": lambda s: s.run(start=3),
    "unknown option 'evaluation'; try evaluations": lambda s: s.optimize(evaluation=5),
    "voter must be text": lambda s: s.train(voter=7),
    "forms must be text or a path or a Recipe": lambda s: s.score(["a", "b"]),
    "judge must be a whole number": lambda s: s.forms(judge="1"),
    "no judge 1000000000000000000000": lambda s: s.forms(judge=10**21),
    "no job 1000000000000000000000": lambda s: s.winners(job=10**21),
    "recipe must be a Recipe": lambda s: s.add({"format": 1}),
    "form must be text": lambda s: s.star(None),
    "left_wins must be text": lambda s: s.import_votes("a.csv", left_wins=1),
    "port must be a whole number": lambda s: s.serve(port="80"),
    "missing a required argument: 'out'": lambda s: venustas.export("a.json"),
    "bed must be text or a list of lengths": lambda s: s.export("a", "b.stl", bed=250),
    "needs a Recipe": lambda s: venustas.subdivide("cube.json"),
}


@pytest.mark.parametrize("message", CALLS)
def test_a_wrong_argument_is_named(master_study, message):
    before = contents(master_study.path)
    with pytest.raises(VenustasError, match=message):
        CALLS[message](master_study)
    assert contents(master_study.path) == before


def test_numpys_numbers_serve_as_numbers(study):
    assert study.optimize(evaluations=np.int64(16), seed=np.uint8(3))["evaluations"] == 16


def test_a_fit_that_does_not_converge_gets_one_line(study, monkeypatch, capsys):
    cast_simulated(study, 60)
    monkeypatch.setattr("venustas.models.newton._MAX_STEPS", 1)
    with pytest.raises(VenustasError, match="could not be fitted"):
        study.train()
    assert main(["votes", "ask", str(study.path)]) == 1
    assert (
        "could not be fitted" in capsys.readouterr().err and study.status()["judge"]["judge"] == 1
    )
