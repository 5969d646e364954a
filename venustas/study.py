"""The public face of a study. The command line and the pages call the same functions.

Each method imports what it needs, so that opening a study loads no heavy library.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from . import listing
from .folder import Folder, is_study
from .forms.errors import VenustasError
from .listing import Record
from .options import DEFAULT_COUNT, PathName, SearchOptions, checked_seed, choice

if TYPE_CHECKING:
    from .forms.recipes.recipe import Recipe


class Study:
    """One folder with a library of forms, votes, judges and jobs.

    Methods take the options of the commands, and return what those print with `--json`.
    Bad input raises `VenustasError`.
    """

    def __init__(self, path: PathName) -> None:
        self.path = Folder(path).path

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    @classmethod
    def create(
        cls,
        path: PathName,
        *,
        cage: PathName | None = None,
        levels: int | None = None,
        renderer: Literal["numba", "pyrender"] | None = None,
        boundary: Literal["free", "corners", "fixed"] | None = None,
        sets: int | None = None,
        axis: Literal["x", "y", "z"] | None = None,
        up: Literal["y", "z"] | None = None,
        triangles: Literal["keep", "join"] | None = None,
        pictures: PathName | None = None,
        taste_from: PathName | None = None,
        seed: int | None = None,
    ) -> "Study":
        """Start a study on a cage (the cube by default), or on a folder of your own pictures."""
        from .creation import cage_from, create, space_from

        space = None
        if pictures is None:
            chosen = cage_from(Path(cage or "cube"), up, triangles)
            space = space_from(chosen, levels, boundary, sets, axis)
        elif any(
            one is not None for one in (cage, levels, renderer, boundary, sets, axis, up, triangles)
        ):
            raise VenustasError(
                "a study of pictures has no cage, levels or renderer; leave those out"
            )
        create(
            Path(path).resolve(),
            space,
            renderer or "numba",
            checked_seed(seed) or 0,
            None if pictures is None else Path(pictures),
            None if taste_from is None else Folder(taste_from),
        )
        return cls(path)

    @classmethod
    def open_or_create(cls, path: PathName, **options: Any) -> "Study":
        """Open the study if there is one, provided that it agrees with any options of `create`."""
        if not is_study(Path(path)):
            return cls.create(path, **options)
        if any(value is not None for name, value in options.items() if name != "seed"):
            from .creation import check_agreement

            check_agreement(Folder(path), **options)
        return cls(path)

    def preview(self) -> Path:
        """Draw a contact sheet from the ranges as they now stand in study.toml."""
        from .creation import write_preview

        return write_preview(self._folder)

    def generate(
        self,
        count: int = DEFAULT_COUNT,
        *,
        seed: int | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> Record:
        """Grow the library to `count` generated forms."""
        from .library import generate
        from .search.workers import Crew

        folder = self._folder
        added = generate(folder, count, checked_seed(seed), Crew(workers, scheduler))
        # Now, so that `list` and the pages need not load a judge.
        for judge in listing.judges_in_use(folder):
            listing.score_missing(folder, judge)
        return {"forms": len(folder.ids("origin = 'generated'")), "added": added}

    def add(self, recipe: "Recipe") -> str:
        """Keep a recipe of the study's cage in the library, and return its id."""
        from .library import add_recipe

        return add_recipe(self._folder, recipe)

    def recipe(self, form: str) -> "Recipe":
        """The recipe of the form with that id."""
        return self._folder.recipe(form)

    def star(self, form: str, starred: bool = True) -> None:
        """Mark a form as a favourite, or unmark it."""
        self._folder.star(form, starred)

    def serve(
        self,
        *,
        port: int | None = None,
        share: bool = False,
        judge: int | None = None,
        seed: int | None = None,
        ready: Callable[[Record], object] | None = None,
    ) -> None:
        """Serve the web pages until interrupted. The addresses are printed, or go to `ready`."""
        from .web.server import print_addresses, serve

        serve(self._folder, port, share, judge, self._seed(seed), ready or print_addresses)

    def import_votes(self, path: PathName, **options: Any) -> Record:
        """Add a CSV file's votes: all of them, or none."""
        from .votefile import import_votes

        return import_votes(self._folder, Path(path), **options)

    def export_votes(self, path: PathName) -> Record:
        """Write every standing vote as CSV."""
        from .votefile import export_votes

        return export_votes(self._folder, Path(path))

    def ask(self, count: int = 20, *, seed: int | None = None) -> list[Record]:
        """The pairs most worth asking."""
        import numpy as np

        from .asking import ask_for_later
        from .votes import vote_mark

        folder = self._folder
        rng = np.random.default_rng([self._seed(seed), *vote_mark(folder)])
        return [{"left": one.left, "right": one.right} for one in ask_for_later(folder, count, rng)]

    def train(
        self,
        *,
        input: Literal["picture", "maps", "weights"] = "picture",
        voter: str | None = None,
        seed: int | None = None,
    ) -> Record:
        """Train a judge and make it the current one."""
        from .training import train

        kind = choice("input", input, ("picture", "maps", "weights"))
        return train(self._folder, kind, voter, self._seed(seed))

    def compare(self, *, voter: str | None = None, seed: int | None = None) -> list[Record]:
        """The held-out accuracy of each input, on the same votes."""
        from .training import compare

        return compare(self._folder, voter, self._seed(seed))

    def score(self, *forms: "PathName | Recipe", judge: int | None = None) -> list[Record]:
        """Score ids, recipes, recipe files and pictures, in their order."""
        from .scoring import Scorer

        return Scorer(self._folder, judge).of_forms(forms)

    def optimize(self, **options: Unpack[SearchOptions]) -> Record:
        """Continue the unfinished job or start one, and write the report."""
        from .running import optimize

        return optimize(self._folder, options)

    def run(self, *, count: int | None = None, **options: Unpack[SearchOptions]) -> Record:
        """Whatever is missing of `generate` and `train`, then `optimize`."""
        from .running import run

        return run(self._folder, count, options)

    def forms(self, *, judge: int | None = None) -> list[Record]:
        """The library, best first."""
        return listing.form_records(self._folder, judge)

    def winners(self, *, job: int | None = None, judge: int | None = None) -> list[Record]:
        """The last job's winners, or those of `job`, best first."""
        return listing.winner_records(self._folder, job, judge)

    def status(self) -> Record:
        """Counts, the current judge and the last job."""
        return listing.status(self._folder)

    def report(self, *, job: int | None = None) -> Path:
        """Write report.html on the last job, or on `job`."""
        from .report import write_report

        return write_report(self._folder, job)

    def explain(self, *, judge: int | None = None, accept: bool = False) -> Record:
        """Which measures and weights matter. `accept` writes narrower ranges into study.toml."""
        from .explaining import explanation
        from .settings import narrow_ranges

        found = explanation(self._folder, judge)
        if accept and found["ranges"]:
            narrow_ranges(self.path, found["ranges"])
        return found | {"accepted": accept}

    def explain_form(self, form: str, *, judge: int | None = None) -> Record:
        """A form's measures, and a heat map of what raises and lowers its score."""
        from .heatmap import explain_form

        return explain_form(self._folder, form, judge)

    def export(self, form: "PathName | Recipe", out: PathName, **options: Any) -> list[Record]:
        """`venustas.export` with this study."""
        from .exporting import export

        return export(form, out, study=self.path, **options)

    @property
    def _folder(self) -> Folder:
        # Opened for each call, so that it sees edits to study.toml and holds no file open.
        return Folder(self.path)

    def _seed(self, seed: int | None) -> int:
        return self._folder.settings.seed if checked_seed(seed) is None else seed or 0
