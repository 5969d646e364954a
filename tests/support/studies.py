"""Small studies, and the command line as users call it."""

import json
from uuid import uuid4

import numpy as np

from venustas.cli import main
from venustas.store.folder import Folder
from venustas.store.votes import Vote


def command(capsys, *words):
    """The JSON value that a command prints."""
    capsys.readouterr()
    assert main([*map(str, words), "--json"]) == 0, capsys.readouterr().err
    return json.loads(capsys.readouterr().out)


def printed(capsys, *words):
    capsys.readouterr()
    assert main(list(map(str, words))) == 0, capsys.readouterr().err
    return capsys.readouterr().out


def contents(path):
    return {
        file: file.read_bytes()
        for file in path.rglob("*")
        if file.is_file() and file.suffix != ".lock"
    }


def coverage(study):
    """How much of the frame each form covers: a simple taste for simulated voters."""
    folder = Folder(study.path)
    return dict(
        zip(
            folder.forms.ids(),
            (folder.forms.inputs(folder.forms.ids()) > 32).mean(axis=(1, 2)),
            strict=True,
        )
    )


def cast_simulated(study, count, taste=None, voter="", seed=0):
    """Votes on random pairs for the form with more of `taste`."""
    taste, rng = taste or coverage(study), np.random.default_rng(seed)
    pairs = [rng.choice(list(taste), 2, replace=False).tolist() for _ in range(count)]
    votes = [
        Vote(uuid4().hex, a, b, "left" if taste[a] > taste[b] else "right", voter) for a, b in pairs
    ]
    Folder(study.path).votes.add(votes)
