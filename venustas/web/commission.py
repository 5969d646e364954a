"""`export` in a process of its own, which can be stopped at any moment and frees all its memory.

It reads one commission from standard input, and writes a line of JSON for each piece of news.
"""

import json
import os
import subprocess
import sys
import threading
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, cast
from zipfile import ZIP_DEFLATED, ZipFile

from ..exports.exporting import Exported, export
from ..exports.phrases import workshop_phrases
from ..forms.errors import VenustasError
from ..options import ExportOptions
from ..progress import reported_to
from ..reporting.phrases import solid_phrases
from ..store.folder import Folder
from .errands import Errand
from .wording import failure, worded

_VISIBLE = (".png", ".jpg", ".webp", ".gif", ".mp4")


@dataclass(frozen=True)
class Commission:
    study: str
    form: str
    out: str  # in an empty folder
    options: dict[str, Any]


@dataclass(frozen=True)
class Made:
    download: str  # the one file, or a zip of them all
    files: int
    size: int  # in bytes
    picture: str | None
    facts: list[str]
    warnings: list[str]

    @property
    def name(self) -> str:
        return Path(self.download).name


def carry_out(commission: Commission, errand: Errand) -> Made:
    # In its own session, so that Ctrl-C reaches the server alone, which then ends it quietly.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    ) as process:
        assert process.stdin is not None and process.stdout is not None

        def end_when_stopped() -> None:
            while process.poll() is None:
                if errand.stopping.wait(0.1):
                    return process.kill()
            return None

        threading.Thread(target=end_when_stopped, daemon=True).start()
        process.stdin.write(json.dumps(asdict(commission)).encode() + b"\n")
        process.stdin.flush()
        for news in map(json.loads, process.stdout):
            if "made" in news:
                return Made(**news["made"])
            if "error" in news:
                raise VenustasError(news["error"])
            errand.hear(*news["progress"])
    errand.hear("Stopped", 1)  # which raises if that was the user's wish
    raise VenustasError("the work was cut off, perhaps for lack of memory; try less detail")


def _made(out: Path, written: list[Exported]) -> Made:
    files = list(dict.fromkeys(path for one in written for path in one.files))
    first, download = written[0], files[0]
    picture = first.picture or (download if download.suffix in _VISIBLE else None)
    if len(files) == 2 and files[1] == picture:  # the page shows it
        del files[1]
    if len(files) > 1:
        download = out.with_name(f"{out.name if out.is_dir() else out.stem}.zip")
        with ZipFile(download, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for path in files:
                archive.write(path, path.name)
    facts, warnings = [], []
    for number, one in enumerate(written, 1):
        if one.solid is not None:
            whose = f"Form {number}: " * (len(written) > 1)
            summary, *own = solid_phrases(one.solid)
            facts += [whose + worded(line) for line in (summary, *workshop_phrases(one.solid))]
            warnings += [whose + worded(line) for line in own]
    size = download.stat().st_size
    return Made(str(download), len(files), size, str(picture) if picture else None, facts, warnings)


def _main() -> None:
    commission = Commission(**json.loads(sys.stdin.buffer.readline()))
    news = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # so that nothing which a library prints is taken for news

    def tell(**one: object) -> None:
        print(json.dumps(one), file=news, flush=True)

    def end_with_the_server() -> None:
        os.read(0, 1)
        os._exit(0)

    threading.Thread(target=end_with_the_server, daemon=True).start()
    out, options = Path(commission.out), cast(ExportOptions, commission.options)
    try:
        with reported_to(lambda text, done: tell(progress=[text, done])):
            written = export(Folder(commission.study), commission.form, out, options)
        tell(made=asdict(_made(out, written)))
    except Exception as error:
        status, reason = failure(error)
        tell(error=reason)
        if status == 500:
            raise


if __name__ == "__main__":
    _main()
