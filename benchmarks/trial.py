"""A real study in which a simulated voter votes, and in which we alone know the voter's taste."""

import shutil
import tempfile
from functools import cache
from pathlib import Path
from uuid import uuid4

import numpy as np
import strangers
from rated import log_odds_for
from scale import CACHE, LEVELS, LIBRARY, sized
from scipy.special import expit
from voters import geometry, voter

from venustas import Study
from venustas.forms.io.picturefile import stored_picture
from venustas.forms.rendering.render import render
from venustas.judging.asking import Asker
from venustas.judging.training import train
from venustas.store.folder import Folder
from venustas.store.votes import Vote

SCRATCH = tempfile.TemporaryDirectory()
VOTES = sized((150, 75, 75), (40, 10))  # with a search between each two


def copy_of(path):
    return Folder(shutil.copytree(path, Path(SCRATCH.name) / uuid4().hex))


@cache
def library(ornament):
    """Made once. Voters with a taste for the mesh have plain cubes, and strangers ornate ones."""
    options = {"seed": 1901, "levels": LEVELS, "ornament": ornament}
    study = Study.open_or_create(CACHE / f"library-{ornament}", **options)
    if study.status()["judge"] is None:
        study.generate(LIBRARY)
        study.train()
        study.explain()  # whose drafts every copy then has
    return study.path


def known(kind, recipe, work):
    """What a voter makes of one form, as a dictionary of arrays. It is worked out once."""
    path = CACHE / kind / f"{recipe.id}.npz"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        np.savez(partial := path.with_name(f"{uuid4().hex}.npz"), **work(recipe))
        partial.rename(path)
    return dict(np.load(path))


class Trial:
    def __init__(self, name, seed):
        self.name, self.seed, self.rng = name, seed, np.random.default_rng([5, seed])
        self.is_stranger = name in strangers.TUNING + strangers.REPORTING
        self.folder = copy_of(library("default" if self.is_stranger else "none"))
        self.asker, raw = Asker(self.folder), self._raw(self.recipes(self.folder.forms.library()))
        self._scale = log_odds_for(raw)
        self.library = self._scale * raw  # the true taste for each of its forms

    def recipes(self, forms):
        return self.folder.forms.recipes(forms)

    def tastes(self, recipes):
        """In log odds."""
        return self._scale * self._raw(recipes)

    def percentile(self, taste):
        return 100 * (self.library < taste).mean()

    def over_the_best(self, taste):
        """In the library's standard deviations."""
        return (taste - self.library.max()) / self.library.std()

    def vote(self, count):
        """On the pairs that the page would show. Returns the number of a judge trained on all."""
        for _ in range(count // 5):
            self.asker, votes = self.asker.refreshed(), []
            for left, right, source in self.asker.ask(5, self.rng):
                gap = np.subtract(*self.tastes(self.recipes([left, right])))
                side = "left" if self.rng.random() < expit(gap) else "right"
                votes.append(Vote(uuid4().hex, left, right, side, "simulated", "", source))
            self.folder.votes.add(votes)
        return train(self.folder, None, None, 0).number

    def taught(self, evaluations):
        """The judge after all the votes, and searches of that length between them."""
        for count in VOTES[:-1]:
            self.vote(count)
            self.search(evaluations)
        return self.vote(VOTES[-1])

    def search(self, evaluations, folder=None):
        study = Study((folder or self.folder).path)
        return study.optimize(evaluations=evaluations, seed=self.seed, climbs=4)

    def _raw(self, recipes):
        if self.is_stranger:
            features = [known("siglip", one, self._looked_at)["features"] for one in recipes]
            return strangers.raw_taste(self.name)(np.array(features))
        rows = [known("geometry", one, geometry) for one in recipes]
        return voter(self.name).taste({key: np.array([r[key] for r in rows]) for key in rows[0]})

    def _looked_at(self, recipe):
        if (path := self.folder.forms.picture(recipe.id)).exists():
            return {"features": strangers.seen([stored_picture(path)])[0]}
        return {"features": strangers.seen([render(recipe, self.folder.settings.view).picture])[0]}
