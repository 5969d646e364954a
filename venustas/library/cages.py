"""From the options of `init` to a cage."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..forms.elements.kinds import KINDS, element_cage
from ..forms.errors import VenustasError, blaming
from ..forms.geometry.builtin import CAGE_NAMES, builtin_cage
from ..forms.geometry.cage import Cage
from ..forms.geometry.silhouette import checked_silhouette
from ..forms.io.cagefile import read_cage
from ..forms.recipes.defaults import default_levels
from ..forms.solid import parse_length
from ..options import ElementOptions, FormOptions
from ..progress import say
from .profiles import read_profile

# Recipes call the baluster "column", a name that the command line gives to the element.
_BUILT_IN = {name: name for name in CAGE_NAMES if name not in KINDS} | {"baluster": "column"}
_FIELDS = {"undercuts": "castable"}  # the options that are named otherwise than their fields
_LEVELS_FOR_ORNAMENT = 5  # a cage that needs fewer has faces too small for motifs to show
_COARSE_FACES = 150  # so many quads get six levels, and so every motif


def cage_from(options: FormOptions, note: Callable[[str], None] = say) -> Cage:
    """An element or a built-in cage by its name, or the user's own from its file.

    `note` is told what the user should know about a file, a line at a time.
    """
    path, sizes = Path(options.get("cage") or "cube"), _element_fields(options)
    name, joins, silhouette = str(path), options.get("joins"), options.get("silhouette")
    is_named = name in KINDS or name in _BUILT_IN or not (path.suffix or path.exists())
    if is_named and name not in KINDS and name not in _BUILT_IN:
        known = ", ".join([*KINDS, *_BUILT_IN])
        raise VenustasError(f"unknown cage {name!r}; the built-in ones are {known}")
    if is_named and options.get("up") == "y":
        raise VenustasError("the built-in cages are Z up; up applies to a cage file")
    if is_named and options.get("zones") is not None:
        raise VenustasError("zones applies to a cage file; leave it out")
    if name in KINDS:
        given = {"joins": joins, "silhouette": silhouette}
        return element_cage(name, **sizes, **{k: v for k, v in given.items() if v is not None})
    for option in ElementOptions.__annotations__:
        if options.get(option) is not None:
            raise VenustasError(
                f"{option} is for the cages with real sizes ({', '.join(KINDS)}); choose one with "
                "--cage, or scale this one on export with --size"
            )

    cage = builtin_cage(_BUILT_IN[name]) if is_named else _own_cage(path, options, note)
    if joins is not None:
        if cage.zones is None:
            raise VenustasError("this cage has no zones to join; leave joins out")
        cage = replace(cage, zones=replace(cage.zones, joins=joins))
    return cage if silhouette is None else replace(cage, silhouette=checked_silhouette(silhouette))


def differing_options(cage: Cage, options: FormOptions) -> list[str]:
    """Those of the options that would not have given that cage. One that is left out agrees."""
    differing, have = [], cage.element.to_json() if cage.element else {}
    if options.get("cage") is not None and not _is_same_kind(cage, options):
        differing.append("cage")
    asked = _element_fields(options)
    for option in ElementOptions.__annotations__:
        field = _FIELDS.get(option, option)
        if field in asked and asked[field] != have.get(field):
            differing.append("choice of undercuts" if option == "undercuts" else option)
    if (given := options.get("silhouette")) is not None and checked_silhouette(
        given
    ) != cage.silhouette:
        differing.append("silhouette")
    facts = {"joins": cage.zones and cage.zones.joins, "zones": "groups" if cage.zones else "none"}
    return differing + [name for name in facts if options.get(name) not in (None, facts[name])]


def _is_same_kind(cage: Cage, options: FormOptions) -> bool:
    name = str(options["cage"])
    if name in KINDS:
        return name == (cage.element.kind if cage.element else cage.name)
    bare: FormOptions = {"cage": options["cage"], "up": options.get("up")}
    other = cage_from(bare | {"triangles": options.get("triangles")}, lambda line: None)
    return cage.element is None and replace(other, zones=None) == replace(
        cage, zones=None, silhouette=None
    )


def _own_cage(path: Path, options: FormOptions, note: Callable[[str], None]) -> Cage:
    """Its groups become zones, unless sets along an axis are asked for."""
    has_sets = options.get("sets") is not None or options.get("axis") is not None
    zones = options.get("zones") or ("none" if has_sets else "any")
    up, triangles = options.get("up"), options.get("triangles")
    cage = read_cage(path, up=up, triangles=triangles, zones=zones, note=note)
    if default_levels(cage) < _LEVELS_FOR_ORNAMENT and options.get("ornament") != "none":
        note(
            f"{path.name}: with {len(cage.faces):,} faces this cage is too dense to carry "
            f"ornament, so its forms will show only a fine texture; "
            f"remesh it to {_COARSE_FACES} faces or fewer."
        )
    return cage


def _element_fields(options: FormOptions) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for option in ElementOptions.__annotations__:
        value: Any = options.get(option)
        if value is None:
            continue
        if option == "profile":
            value = read_profile(Path(value))
        elif option == "undercuts":
            value = value == "none"
        elif option not in ("sides", "taper"):
            with blaming(option):
                value = round(parse_length(str(value), may_be_zero=True), 6)
        fields[_FIELDS.get(option, option)] = value
    return fields
