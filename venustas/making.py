"""Writing a form as a printable solid, with a picture of what will be printed."""

import re
from dataclasses import asdict, fields
from functools import cache
from pathlib import Path
from typing import Any

from .files import replacing, write_file
from .forms.errors import VenustasError, blaming
from .forms.io.picturefile import png_bytes
from .forms.recipes.recipe import Recipe
from .forms.rendering.view import View
from .forms.solid import (
    SOLID_SUFFIXES,
    SolidOptions,
    make_solid,
    parse_length,
    solid_files,
    solid_picture,
)
from .listing import Record
from .progress import say
from .targets import checked_suffix


def solid_options(options: dict[str, Any]) -> SolidOptions:
    """From lengths as users write them, such as "20cm", or as numbers of millimetres."""
    if unknown := options.keys() - {field.name for field in fields(SolidOptions)}:
        raise TypeError(f"unknown option {min(unknown)!r}")
    given: dict[str, Any] = {}
    for name, value in options.items():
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


def write_solid(recipe: Recipe, out: Path, view: View, making: SolidOptions) -> Record:
    """Returns the solid's report, and the files that were written."""
    is_sliced = checked_suffix(out, SOLID_SUFFIXES) == ".svg"
    if is_sliced != (making.sheet is not None):
        raise VenustasError(f"{out}: slices need both a name in .svg and a --sheet, such as 3mm")
    if is_sliced and making.bed:
        raise VenustasError("slices are not cut to fit a bed; leave --bed out")
    _mention_compiling()
    say(f"Making {recipe.id} solid.")
    solid = make_solid(recipe, making)
    writers = {out.with_name(name): write for name, write in solid_files(solid, out.name)}
    written = list(writers)
    _refuse_older_parts(out, written)
    for path, write in writers.items():
        with replacing(path) as file:
            write(file)
    written.append(out.with_name(f"{out.stem}-solid.png"))
    write_file(written[-1], png_bytes(solid_picture(solid, view)))
    return asdict(solid.report) | {"files": [str(path.resolve()) for path in written]}


@cache  # so that it is said once, however many solids follow
def _mention_compiling() -> None:
    say("The first solid after an install is slow, while kernels compile.")


def _refuse_older_parts(out: Path, written: list[Path]) -> None:
    """Slices or pieces of this name that the new ones do not replace would make a wrong stack."""
    tag = r"\d{4}" if out.suffix.lower() == ".svg" else r"z\d+-y\d+-x\d+"
    part = re.compile(f"{re.escape(out.stem)}-{tag}{re.escape(out.suffix)}")
    if older := {path for path in out.parent.glob("*") if part.fullmatch(path.name)} - set(written):
        others = f" and {len(older) - 1:,} more like it" * (len(older) > 1)
        raise VenustasError(
            f"this export would not replace {min(older)}{others}, and the old could be taken for "
            "the new; remove the earlier export's files, or choose another name"
        )
