"""Each command returns its value, which `--json` prints, and a function that words it."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Unpack, cast

from .. import operations
from ..forms.errors import VenustasError
from ..jobs import control
from ..judging.records import FormRecord
from ..judging.summary import required_judge
from ..models.inputs import Input
from ..options import (
    CreateOptions,
    ExportOptions,
    ImportOptions,
    SearchOptions,
    ServeOptions,
    StudyOptions,
    WorkOptions,
)
from ..reporting.phrases import counted
from ..reporting.status import JobResult, status
from ..reporting.to_json import to_json
from ..store.folder import Folder
from . import text

Result = tuple[object, Callable[[], str]]


def run_command(study: str, count: int | None, **options: Any) -> Result:
    creation, search = (
        {name: options[name] for name in kind.__annotations__}
        for kind in (StudyOptions, SearchOptions)
    )
    return _job(
        operations.run_anew_or_again(
            study, cast(CreateOptions, creation), count, cast(SearchOptions, search)
        )
    )


def init_command(study: str, **options: Unpack[CreateOptions]) -> Result:
    from ..library.creation import PREVIEW

    folder = operations.create(study, options)
    preview, forms = None if options["pictures"] else folder.path / PREVIEW, len(folder.forms.ids())
    value = {"study": folder.path, "preview": preview, "forms": forms}
    return value, lambda: text.created(preview, forms)


def preview_command(study: str) -> Result:
    from ..library.creation import write_preview

    path = write_preview(Folder(study))
    return {"preview": path}, lambda: str(path)


def generate_command(study: str, count: int, **options: Unpack[WorkOptions]) -> Result:
    grown = operations.generate(Folder(study), count, options)
    return grown, lambda: text.generated(grown)


def serve_command(study: str, as_json: bool, **options: Unpack[ServeOptions]) -> Result:
    from ..web.server import serve

    def print_json(addresses: object) -> None:
        print(json.dumps(to_json(addresses)), flush=True)

    serve(Path(study), options, print_json if as_json else None)
    return None, str


def votes_import_command(study: str, path: str, **options: Unpack[ImportOptions]) -> Result:
    folder = Folder(study)
    done = operations.import_votes(folder, path, options)
    return done, lambda: text.imported(done, folder.forms.origins())


def votes_imports_command(study: str) -> Result:
    records = Folder(study).imports.records()
    return records, lambda: text.imports(records)


def votes_revert_command(study: str, number: int) -> Result:
    folder = Folder(study)
    record = operations.revert_import(folder, number)
    return record, lambda: text.reverted(record, folder.forms.origins())


def votes_export_command(study: str, path: str, force: bool) -> Result:
    from ..exports.votefile import export_votes

    done = export_votes(Folder(study), Path(path), force=force)
    return done, lambda: f"Wrote {counted(done.votes, 'vote')} to {done.file}"


def votes_ask_command(study: str, count: int, seed: int | None) -> Result:
    from ..votes.table import csv_text

    folder = Folder(study)
    pairs = operations.ask(folder, count, seed)
    rows = [(one.left, one.right, "") for one in pairs]
    return pairs, lambda: csv_text(
        ("left", "right", "winner"), rows, "\n", forms=folder.forms.ids()
    ).rstrip()


def train_command(
    study: str, compare: bool, input: Input | None, voter: str | None, seed: int | None
) -> Result:
    if compare:
        rows = operations.compare(Folder(study), voter, seed)
        return rows, lambda: text.comparison(rows)
    judge = operations.train(Folder(study), input, voter, seed)
    return judge, lambda: text.judge(judge)


def score_command(study: str, forms: list[str], judge: int | None) -> Result:
    folder = Folder(study)
    return _forms(folder, operations.score(folder, forms, judge))


def explain_command(study: str, form: str | None, accept: bool, judge: int | None) -> Result:
    if form is not None and accept:
        raise VenustasError("--accept is for the whole study's ranges; leave the form out")
    folder = Folder(study)
    note = required_judge(folder, judge).note
    if form is None:
        found = operations.explain(folder, judge, accept=accept)
        value = to_json(found) | {"accepted": accept}
        return value, lambda: text.lines(note, text.explanation(found, is_accepted=accept))
    from ..explain.heatmap import explain_form

    explained = explain_form(folder, form, judge)
    return explained, lambda: text.lines(note, text.form_explanation(explained))


def optimize_command(study: str, **options: Unpack[SearchOptions]) -> Result:
    return _job(operations.optimize(Folder(study), options))


def start_command(study: str, **options: Unpack[SearchOptions]) -> Result:
    job = operations.start(Folder(study), options)
    return job, lambda: text.started(job)


def watch_command(study: str) -> Result:
    folder = Folder(study)
    try:
        return _job(control.watch(folder, None))
    except KeyboardInterrupt:
        job = status(folder).job
        return job, lambda: text.started(job) if job else ""


def stop_command(study: str) -> Result:
    return _job(control.stop(Folder(study), None))


def list_command(
    study: str, winners: bool, atlas: bool, job: int | None, judge: int | None
) -> Result:
    folder = Folder(study)
    if atlas and winners:
        raise VenustasError("choose --winners or --atlas; the atlas holds the winners too")
    if atlas:
        return _forms(folder, operations.atlas(folder, job, judge))
    if not winners and job is None:
        return _forms(folder, operations.forms(folder, judge))
    return _forms(folder, operations.winners(folder, job, judge))


def status_command(study: str) -> Result:
    found = status(Folder(study))
    return found, lambda: text.status(found)


def report_command(study: str, job: int | None) -> Result:
    from ..reporting.report import write_report

    path = write_report(Folder(study), job)
    return {"report": path}, lambda: str(path)


def export_command(
    form: str, out: str, study: str | None, **options: Unpack[ExportOptions]
) -> Result:
    from ..exports.exporting import GROUPS, export

    written = export(None if study is None else Folder(study), form, Path(out), options)
    return written if form in GROUPS or options["beside"] else written[0], lambda: text.exported(
        written
    )


def _job(result: JobResult) -> Result:
    return result, lambda: text.job(result)


def _forms(folder: Folder, records: Sequence[FormRecord]) -> Result:
    note = required_judge(folder, records[0].judge).note if records and records[0].judge else None
    return records, lambda: text.lines(text.forms(records), note)
