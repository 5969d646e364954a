"""Writing a form as a printable solid, with a picture of what will be printed."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..forms.errors import VenustasError, blaming
from ..forms.io.picturefile import png_bytes
from ..forms.recipes.recipe import Recipe
from ..forms.rendering.view import View
from ..forms.solid import (
    SOLID_SUFFIXES,
    SolidOptions,
    SolidReport,
    make_solid,
    parse_length,
)
from ..options import SolidLengths
from ..progress import Progress, say
from ..store.ledger import is_export
from .formfiles import real_size
from .targets import Writer, checked_suffix, remove_replaced

SLICE_SUFFIXES = (".svg", ".dxf")
_SMALLEST = 5.0  # mm
_SPARE = re.compile(r"-(sheet-\d+\.\w+|parts\.csv|dowels\.csv)$")
_MAY_BE_NONE = ("foot", "kerf", "dowel")


def solid_options(options: Mapping[str, Any]) -> SolidOptions:
    """From lengths as users write them, such as "20cm", or as numbers of millimetres."""
    given: dict[str, Any] = {"pins": bool(options.get("pins")), "segments": options.get("segments")}
    for name in ("size", *SolidLengths.__annotations__):
        if (value := options.get(name)) is not None:
            with blaming(name.replace("_", "-")):
                given[name] = _length(name, value)
    foot = given.pop("foot", None)
    return SolidOptions(**given, foot=foot or None, stands=foot is None)


def _length(name: str, value: Any) -> float | tuple[float, ...]:
    if name == "bed":
        return _bed(value)
    if name == "size":
        return real_size(str(value), _SMALLEST)
    if name in _MAY_BE_NONE and str(value).strip().lower() == "none":
        return 0.0
    return parse_length(str(value), may_be_zero=name in _MAY_BE_NONE)


def _bed(value: Any) -> tuple[float, ...]:
    sides = re.split("[x×]", value.lower()) if isinstance(value, str) else list(map(str, value))
    if len(sides) not in (2, 3):
        raise VenustasError(
            f"{value!r} is not three lengths like 250x210x220mm, nor a sheet like 600x400mm"
        )
    unit = sides[-1].strip().lstrip("0123456789. ")  # the last side's unit serves for all
    return tuple(
        parse_length(side if side.strip()[-1:].isalpha() else side + unit) for side in sides
    )


def write_solid(
    writer: Writer, recipe: Recipe, out: Path, view: View, options: SolidOptions
) -> tuple[list[Path], SolidReport]:
    """Returns the files that were written, the picture last, and the solid's report."""
    from ..forms.solid.files import list_files, solid_files
    from ..forms.solid.guide import guide_picture

    if (checked_suffix(out, SOLID_SUFFIXES) in SLICE_SUFFIXES) != (options.sheet is not None):
        raise VenustasError(
            f"{out}: slices need both a name in .svg or .dxf and a --sheet, such as 3mm"
        )
    picture, earlier = out.with_name(f"{out.stem}-solid.png"), _parts_of(out)
    writer.check([picture, *earlier])
    # How many nested sheets there will be is known only at the end, too late to refuse cheaply.
    spare = {path for path in earlier if _SPARE.search(path.name) and is_export(path, "")}
    if options.sheet and options.bed:
        _refuse_mixing({path for path in earlier if not _SPARE.search(path.name)})
    _mention_compiling()
    with Progress(f"Making {recipe.id} solid") as progress:
        solid = make_solid(recipe, options, progress=progress.update)
    named = [*solid_files(solid, out.name), *list_files(solid, out.name)]
    files = {out.with_name(name): write for name, write in named}
    _refuse_mixing(earlier - spare - files.keys())
    writer.check(files)
    for path, write in files.items():
        with writer.open(path) as file:
            write(file)
    remove_replaced(sorted(one for one in spare - files.keys() if is_export(one, "")))
    writer.write(picture, png_bytes(guide_picture(solid, view)))
    return [path.resolve() for path in (*files, picture)], solid.report


def _refuse_mixing(older: set[Path]) -> None:
    """Earlier slices or pieces that the new ones do not replace would make a wrong stack."""
    if older:
        others = f" and {len(older) - 1:,} more like it" * (len(older) > 1)
        raise VenustasError(
            f"this export would not replace {min(older)}{others}, and the old could be taken for "
            "the new; remove the earlier export's files, or choose another name"
        )


@cache  # so that it is said once, however many solids follow
def _mention_compiling() -> None:
    say("The first solid after an install is slow, while kernels compile.")


def _parts_of(out: Path) -> set[Path]:
    """The files that are named as slices, their lists or pieces of `out` would be."""
    suffix, tags = re.escape(out.suffix), r"z\d+-y\d+-x\d+"
    if out.suffix.lower() in SLICE_SUFFIXES:
        tags = r"\d{4}|sheet-\d{3,}"
        part = re.compile(rf"{re.escape(out.stem)}-(({tags}){suffix}|(parts|dowels)\.csv)")
    else:
        part = re.compile(f"{re.escape(out.stem)}-{tags}{suffix}")
    return {path for path in out.parent.glob("*") if part.fullmatch(path.name)}
