"""Each command returns its JSON value, and a function that words it for people."""

import csv
import io
import json
from collections.abc import Callable
from typing import Any

from ..folder import Folder
from ..forms.errors import VenustasError
from ..listing import judge_summary
from ..options import SearchOptions
from ..study import Study
from . import text

Result = tuple[Any, Callable[[], str]]


def run_command(study: str, count: int | None, **options: Any) -> Result:
    search: Any = {name: options.pop(name) for name in SearchOptions.__annotations__}
    from ..running import run_anew_or_again

    job = run_anew_or_again(study, options, count, search)
    return job, lambda: text.job(job, study)


def init_command(study: str, **options: Any) -> Result:
    made = Study.create(study, **options)
    preview = None if options["pictures"] else str(made.path / "preview.png")
    value = {"study": str(made.path), "preview": preview, "forms": made.status()["forms"]}
    return value, lambda: text.created(value, study)


def preview_command(study: str) -> Result:
    path = str(Study(study).preview())
    return {"preview": path}, lambda: path


def generate_command(study: str, **options: Any) -> Result:
    grown = Study(study).generate(**options)
    return grown, lambda: text.generated(grown, study)


def serve_command(study: str, as_json: bool, **options: Any) -> Result:
    def announce(addresses: dict[str, Any]) -> None:
        print(json.dumps(addresses), flush=True)

    Study(study).serve(ready=announce if as_json else None, **options)
    return None, str


def votes_import_command(study: str, **options: Any) -> Result:
    done = Study(study).import_votes(**options)
    return done, lambda: text.imported(done, study)


def votes_export_command(study: str, path: str) -> Result:
    done = Study(study).export_votes(path)
    return done, lambda: f"Wrote {text.counted(done['votes'], 'vote')} to {done['file']}"


def votes_ask_command(study: str, **options: Any) -> Result:
    pairs = Study(study).ask(**options)

    def as_csv() -> str:
        from ..votetable import as_cell

        out = io.StringIO()
        writer = csv.DictWriter(out, ["left", "right", "winner"], lineterminator="\n")
        writer.writeheader()
        writer.writerows({side: as_cell(form) for side, form in pair.items()} for pair in pairs)
        return out.getvalue().rstrip()

    return pairs, as_csv


def train_command(study: str, compare: bool, input: Any, **options: Any) -> Result:
    if compare:
        rows = Study(study).compare(**options)
        return rows, lambda: text.comparison(rows)
    judge = Study(study).train(input=input, **options)
    return judge, lambda: text.judge(judge, study)


def score_command(study: str, forms: list[str], judge: int | None) -> Result:
    return _forms(study, Study(study).score(*forms, judge=judge))


def optimize_command(study: str, **options: Any) -> Result:
    job = Study(study).optimize(**options)
    return job, lambda: text.job(job, study)


def export_command(form: str, out: str, **options: Any) -> Result:
    from ..exporting import GROUPS, export

    records = export(form, out, **options)
    return records if form in GROUPS else records[0], lambda: text.exported(records)


def list_command(study: str, winners: bool, job: int | None, judge: int | None) -> Result:
    if winners or job is not None:
        return _forms(study, Study(study).winners(job=job, judge=judge))
    return _forms(study, Study(study).forms(judge=judge))


def status_command(study: str) -> Result:
    status = Study(study).status()
    return status, lambda: text.status(status, study)


def report_command(study: str, job: int | None) -> Result:
    path = str(Study(study).report(job=job))
    return {"report": path}, lambda: path


def explain_command(study: str, form: str | None, accept: bool, judge: int | None) -> Result:
    if form is not None and accept:
        raise VenustasError("--accept is for the whole study's ranges; leave the form out")
    if form is None:
        found = Study(study).explain(judge=judge, accept=accept)
        return found, lambda: text.lines(_note(study, found), text.explanation(found, study))
    found = Study(study).explain_form(form, judge=judge)
    return found, lambda: text.lines(_note(study, found), text.form_explanation(found))


def _note(study: str, record: dict[str, Any]) -> str | None:
    judge = judge_summary(Folder(study), record["judge"])
    return text.note(judge, study) if judge else None


def _forms(study: str, records: list[dict[str, Any]]) -> Result:
    return records, lambda: text.lines(text.forms(records), records and _note(study, records[0]))
