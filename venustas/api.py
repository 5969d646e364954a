"""The Python interface. Calls take the commands' options, and return what `--json` prints.

Bad input raises `VenustasError`.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from . import operations
from .checks import public
from .jobs import control
from .models.inputs import Input
from .options import (
    DEFAULT_COUNT,
    CreateOptions,
    ExportOptions,
    FormName,
    ImportOptions,
    PathName,
    SearchOptions,
    ServeOptions,
    WorkOptions,
)
from .reporting.status import job_status, status
from .reporting.to_json import JsonObject, to_json
from .store.folder import Folder

if TYPE_CHECKING:
    from .forms.recipes.recipe import Recipe


class Job:
    """A job of a study, whichever process runs it. `Study.start` and `Study.job` give one."""

    def __init__(self, study: Path, number: int) -> None:
        self.study, self.number = study, number

    def __repr__(self) -> str:
        return f"Study({str(self.study)!r}).job({self.number})"

    def status(self) -> JsonObject:
        """Its state and progress, as last saved."""
        return _object(job_status(Folder(self.study), self.number))

    def watch(self) -> JsonObject:
        """Wait until it no longer runs, and return what `optimize` would."""
        return _object(control.watch(Folder(self.study), self.number))

    def stop(self) -> JsonObject:
        """Stop it so that it can be continued, and return what `optimize` would."""
        return _object(control.stop(Folder(self.study), self.number))


class Study:
    """One folder with a library of forms, votes, judges and jobs."""

    @public
    def __init__(self, path: PathName) -> None:
        self.path = Folder(path).path

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    @classmethod
    @public
    def create(cls, path: PathName, **options: Unpack[CreateOptions]) -> "Study":
        """Start a study on a cage (the cube by default), or on a folder of your own pictures."""
        return cls(operations.create(path, options).path)

    @classmethod
    @public
    def open_or_create(cls, path: PathName, **options: Unpack[CreateOptions]) -> "Study":
        """Open the study if there is one, provided that it agrees with any options of `create`."""
        return cls(operations.open_or_create(path, options).path)

    def preview(self) -> Path:
        """Draw a contact sheet from the ranges as they now stand in study.toml."""
        from .library.creation import write_preview

        return write_preview(self._folder)

    @public
    def generate(self, count: int = DEFAULT_COUNT, **options: Unpack[WorkOptions]) -> JsonObject:
        """Grow the library to `count` generated forms."""
        return _object(operations.generate(self._folder, count, options))

    @public
    def add(self, recipe: "Recipe") -> str:
        """Keep a recipe of the study's cage in the library, and return its id."""
        from .library.generation import add_recipe

        return add_recipe(self._folder, recipe)

    @public
    def recipe(self, form: str) -> "Recipe":
        """The recipe of the form with that id."""
        return self._folder.forms.recipe(form)

    @public
    def star(self, form: str, starred: bool = True) -> None:
        """Mark a form as a favourite, or unmark it."""
        self._folder.forms.star(form, bool(starred))

    @public
    def put_away(self, form: str) -> None:
        """Take an edited form off the lists. Adding or starring it brings it back."""
        self._folder.forms.put_away(form)

    @public
    def serve(
        self,
        *,
        ready: Callable[[JsonObject], object] | None = None,
        **options: Unpack[ServeOptions],
    ) -> None:
        """Serve the web pages until interrupted. The addresses are printed, or go to `ready`."""
        serve(self.path, ready=ready, **options)

    @public
    def import_votes(self, path: PathName, **options: Unpack[ImportOptions]) -> JsonObject:
        """Add a CSV file's votes: all of them, or none."""
        return _object(operations.import_votes(self._folder, path, options))

    def imports(self) -> list[JsonObject]:
        """The vote files that were imported, oldest first."""
        return _objects(self._folder.imports.records())

    @public
    def revert_import(self, number: int) -> JsonObject:
        """Take back the votes that an import added."""
        return _object(operations.revert_import(self._folder, number))

    @public
    def export_votes(self, path: PathName, *, force: bool | None = None) -> JsonObject:
        """Write every standing vote as CSV."""
        from .exports.votefile import export_votes

        return _object(export_votes(self._folder, Path(path), force=bool(force)))

    @public
    def ask(self, count: int = 20, *, seed: int | None = None) -> list[JsonObject]:
        """The pairs most worth asking."""
        return _objects(operations.ask(self._folder, count, seed))

    @public
    def train(
        self, *, input: Input | None = None, voter: str | None = None, seed: int | None = None
    ) -> JsonObject:
        """Train a judge and make it the current one."""
        return _object(operations.train(self._folder, input, voter, seed))

    @public
    def compare(self, *, voter: str | None = None, seed: int | None = None) -> list[JsonObject]:
        """The held-out accuracy of each input, on the same votes."""
        return _objects(operations.compare(self._folder, voter, seed))

    @public
    def score(self, *forms: FormName, judge: int | None = None) -> list[JsonObject]:
        """Score ids, recipes, recipe files and pictures, in their order."""
        return _objects(operations.score(self._folder, forms, judge))

    @public
    def optimize(self, **options: Unpack[SearchOptions]) -> JsonObject:
        """Continue the unfinished job or start one, and write the report."""
        return _object(operations.optimize(self._folder, options))

    @public
    def run(self, *, count: int | None = None, **options: Unpack[SearchOptions]) -> JsonObject:
        """Whatever is missing of `generate` and `train`, then `optimize`."""
        return _object(operations.run(self._folder, count, options))

    @public
    def start(self, **options: Unpack[SearchOptions]) -> Job:
        """`optimize` in a process of its own, which outlives this one."""
        return Job(self.path, operations.start(self._folder, options).record.number)

    @public
    def job(self, number: int | None = None) -> Job:
        """That job, or the last one."""
        return Job(self.path, control.job_number(self._folder, number))

    @public
    def forms(self, *, judge: int | None = None) -> list[JsonObject]:
        """The library, best first."""
        return _objects(operations.forms(self._folder, judge))

    @public
    def winners(self, *, job: int | None = None, judge: int | None = None) -> list[JsonObject]:
        """The winners of `job`, or of the last job that has any, best first."""
        return _objects(operations.winners(self._folder, job, judge))

    @public
    def atlas(self, *, job: int | None = None, judge: int | None = None) -> list[JsonObject]:
        """The best form of each kind that the last job, or `job`, knew of; best first."""
        return _objects(operations.atlas(self._folder, job, judge))

    def status(self) -> JsonObject:
        """Counts, the current judge, the last job and the blind tests."""
        return _object(status(self._folder))

    @public
    def report(self, *, job: int | None = None) -> Path:
        """Write report.html on the last job, or on `job`."""
        from .reporting.report import write_report

        return write_report(self._folder, job)

    @public
    def explain(self, *, judge: int | None = None, accept: bool = False) -> JsonObject:
        """Which measures and weights matter. `accept` writes narrower ranges into study.toml."""
        return _object(operations.explain(self._folder, judge, accept=accept)) | {
            "accepted": accept
        }

    @public
    def explain_form(self, form: str, *, judge: int | None = None) -> JsonObject:
        """A form's measures, and a heat map of what raises and lowers its score."""
        from .explain.heatmap import explain_form

        return _object(explain_form(self._folder, form, judge))

    @public
    def export(
        self, form: FormName, out: PathName, **options: Unpack[ExportOptions]
    ) -> list[JsonObject]:
        """`venustas.export` with this study."""
        return export(form, out, study=self.path, **options)

    @property
    def _folder(self) -> Folder:
        # Opened for each call, so that it sees edits to study.toml and holds no file open.
        return Folder(self.path)


@public
def export(
    form: FormName,
    out: PathName,
    *,
    study: PathName | None = None,
    **options: Unpack[ExportOptions],
) -> list[JsonObject]:
    """Write a form by `out`'s extension, and return a record with its "id" and "files".

    `form` is a recipe, its file, a picture that carries one or, with `study`, an id. "winners",
    "starred", "library" and "atlas" write each such form into the folder `out` as `format`, or all
    of them into the one file `out`: a contact sheet, a grid of meshes, a photo or a film. The
    options are those of `venustas export`; see docs/commands.md.
    """
    from .exports import exporting

    return _objects(
        exporting.export(None if study is None else Folder(study), form, Path(out), options)
    )


@public
def serve(
    folder: PathName,
    *,
    ready: Callable[[JsonObject], object] | None = None,
    **options: Unpack[ServeOptions],
) -> None:
    """`Study.serve` for a study or a folder of studies, which may be new."""
    from .web import server

    server.serve(Path(folder), options, ready and (lambda one: ready(_object(one))))


def _object(value: object) -> JsonObject:
    return dict(to_json(value))


def _objects(values: object) -> list[JsonObject]:
    return list(to_json(values))
