"""The whole promise in small: winners please a simulated voter whose taste the judge never sees."""

import numpy as np
from studies import cast_simulated

from venustas import subdivide
from venustas.store.folder import Folder


def spikiness(recipe):
    """From the mesh, and not from any picture."""
    radii = np.linalg.norm(subdivide(recipe).vertices, axis=1)
    return radii.std() / radii.mean()


def test_winners_please_a_hidden_voter(study):
    library = {form: spikiness(study.recipe(form)) for form in Folder(study.path).forms.ids()}
    cast_simulated(study, 300, library)
    winners = study.run(evaluations=1200, seed=1)["winners"][:5]
    tastes = [spikiness(study.recipe(form["id"])) for form in winners]
    assert np.median(tastes) > np.quantile(list(library.values()), 0.85)
