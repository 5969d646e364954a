"""A library of the user's own pictures."""

import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from ..forms.errors import VenustasError
from ..forms.io.picturefile import Pixels, is_picture, png_bytes, read_picture
from ..forms.rendering.view import View
from ..models.inputs import Input
from ..options import FEWEST_FORMS
from ..progress import Progress, say
from ..search.drawing import DrawnForm, input_of
from ..search.workers import Pool, Workers
from ..store.folder import Folder
from .generation import MAX_FORMS

_BATCH = 8  # pictures to a task
_MAX_NAMED = 30  # of the files that are left out
# A picture in any other format may be one of these pictures' source, or a variant Pillow lacks.
_COMMON = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp", ".gif")


def picture_files(source: Path, note: Callable[[str], None] = say) -> dict[str, Path]:
    """The pictures in a folder by id, which is the file's stem. `note` hears of the other files."""
    if not source.is_dir():
        raise VenustasError(f"{source} is not a folder of pictures")
    found: dict[str, Path] = {}
    taken: dict[str, Path] = {}
    left_out: list[Path] = []
    for path in sorted(source.rglob("*"), key=lambda one: (one.suffix.lower() not in _COMMON, one)):
        is_hidden = any(part.startswith(".") for part in path.relative_to(source).parts)
        if is_hidden or not path.is_file():
            continue
        name = unicodedata.normalize("NFC", path.stem).strip()
        is_common = path.suffix.lower() in _COMMON
        if not is_common and (name.casefold() in taken or not is_picture(path)):
            left_out.append(path.relative_to(source))
            continue
        if name.casefold() in ("", "left", "right", "tie"):
            raise VenustasError(f"{path}: a vote file would misread the id {name!r}; rename it")
        # Some file systems, and vote files, ignore letter case.
        if (other := taken.setdefault(name.casefold(), path)) != path:
            raise VenustasError(f"{other} and {path} would both have the id {name!r}; rename one")
        found[name] = path
    if left_out:
        note(_left_out_text(left_out))
    if not FEWEST_FORMS <= len(found) <= MAX_FORMS:
        raise VenustasError(
            f"{source} holds {len(found):,} pictures; a study needs {FEWEST_FORMS} to {MAX_FORMS:,}"
        )
    return found


def _left_out_text(paths: list[Path]) -> str:
    names = [str(path) for path in paths[:_MAX_NAMED]]
    rest = Counter(path.suffix.lower() or "no suffix" for path in paths[_MAX_NAMED:])
    names += [f"{count:,} more with {suffix}" for suffix, count in rest.most_common()]
    return (
        f"Left out: {', '.join(names)}. Each is not a picture that can be read, or has the name "
        "of one that is used. To use a HEIC, raw or other picture, save it as JPEG or PNG."
    )


def add_pictures(folder: Folder, files: dict[str, Path]) -> None:
    """Copy the user's own pictures into a study."""
    items = list(files.items())
    batches = (items[k : k + _BATCH] for k in range(0, len(items), _BATCH))
    with (
        Progress("Copying pictures") as progress,
        Workers(_copies, folder.settings.view, Pool()) as workers,
    ):
        for number, copies in enumerate(workers.map(batches), 1):
            folder.forms.add(copies, "picture")
            progress.update(number * _BATCH / len(items))


def picture_input(path: Path, view: View, kind: Input) -> Pixels:
    """Any picture as a judge would see it."""
    return input_of(read_picture(path, view.width, view.height), kind)


def _copies(view: View, files: list[tuple[str, Path]]) -> list[DrawnForm]:
    pictures = ((name, read_picture(path, view.width, view.height)) for name, path in files)
    return [DrawnForm(name, png_bytes(rgb), input_of(rgb, "picture")) for name, rgb in pictures]
