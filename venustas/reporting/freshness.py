"""Keeping report.html current. Finding that nothing has changed loads no heavy library."""

from ..forms.errors import VenustasError
from ..progress import say
from ..store.folder import Folder
from .status import REPORT, report_mark


def refresh_report(folder: Folder) -> None:
    """Write the report again, if there is one and something that it says has changed."""
    if not (folder.path / REPORT).exists() or folder.facts.report_mark.get() == report_mark(folder):
        return
    from .report import write_report

    try:
        write_report(folder, folder.facts.reported_job.get() or None, may_explain=False)
    except (VenustasError, OSError) as error:  # the work that led here has succeeded
        say(f"The report could not be brought up to date: {error}")
