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
    solid_files,
    solid_picture,
)
from ..progress import say
from .targets import Writer, checked_suffix


def solid_options(lengths: Mapping[str, object]) -> SolidOptions:
    """From lengths as users write them, such as "20cm", or as numbers of millimetres."""
    given: dict[str, Any] = {}
    for name, value in lengths.items():
        if value is not None:
            with blaming(name.replace("_", "-")):
                given[name] = _bed(value) if name == "bed" else parse_length(str(value))
    return SolidOptions(**given)


def _bed(value: Any) -> tuple[float, ...]:
    sides = re.split("[x×]", value.lower()) if isinstance(value, str) else list(map(str, value))
    if len(sides) != 3:
        raise VenustasError(f"{value!r} is not three lengths; write it like 250x210x220mm")
    unit = sides[-1].strip().lstrip("0123456789. ")  # the last side's unit serves for all
    return tuple(
        parse_length(side if side.strip()[-1:].isalpha() else side + unit) for side in sides
    )


def write_solid(
    writer: Writer, recipe: Recipe, out: Path, view: View, options: SolidOptions
) -> tuple[list[Path], SolidReport]:
    """Returns the files that were written, the picture last, and the solid's report."""
    is_sliced = checked_suffix(out, SOLID_SUFFIXES) == ".svg"
    if is_sliced != (options.sheet is not None):
        raise VenustasError(f"{out}: slices need both a name in .svg and a --sheet, such as 3mm")
    if is_sliced and options.bed:
        raise VenustasError("slices are not cut to fit a bed; leave --bed out")
    picture, earlier = out.with_name(f"{out.stem}-solid.png"), _parts_of(out)
    writer.check([picture, *earlier])
    _mention_compiling()
    say(f"Making {recipe.id} solid.")
    solid = make_solid(recipe, options)
    files = {out.with_name(name): write for name, write in solid_files(solid, out.name)}
    # Earlier slices or pieces that the new ones do not replace would make a wrong stack.
    if older := earlier - files.keys():
        others = f" and {len(older) - 1:,} more like it" * (len(older) > 1)
        raise VenustasError(
            f"this export would not replace {min(older)}{others}, and the old could be taken for "
            "the new; remove the earlier export's files, or choose another name"
        )
    for path, write in files.items():
        with writer.open(path) as file:
            write(file)
    writer.write(picture, png_bytes(solid_picture(solid, view)))
    return [path.resolve() for path in (*files, picture)], solid.report


@cache  # so that it is said once, however many solids follow
def _mention_compiling() -> None:
    say("The first solid after an install is slow, while kernels compile.")


def _parts_of(out: Path) -> set[Path]:
    """The files that are named as slices or pieces of `out` would be."""
    tag = r"\d{4}" if out.suffix.lower() == ".svg" else r"z\d+-y\d+-x\d+"
    part = re.compile(f"{re.escape(out.stem)}-{tag}{re.escape(out.suffix)}")
    return {path for path in out.parent.glob("*") if part.fullmatch(path.name)}
