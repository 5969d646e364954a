"""Setting up a study: a cage, its sizes, ornament and camera, beside a live preview."""

from dataclasses import fields
from itertools import islice
from secrets import token_hex
from typing import Annotated

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from .. import operations
from ..forms.elements.kinds import KINDS
from ..forms.elements.vessels import MAX_POINTS, Turning, checked_profile
from ..forms.errors import VenustasError
from ..forms.geometry.silhouette import SILHOUETTES
from ..forms.geometry.zones import zone_name
from ..forms.io.cagefile import CAGE_SUFFIXES
from ..forms.io.picturefile import PICTURE_SUFFIXES
from ..forms.io.schema import Schema
from ..forms.recipes.controls import ORNAMENTS
from ..forms.recipes.space import Space
from ..forms.rendering.view import View
from ..forms.subdivision.surface import check_levels
from ..library.creation import sample_pictures, settings_from
from ..library.generation import check_count
from ..library.ornaments import ornaments_of, with_ornaments
from ..library.profiles import read_profile
from ..options import DEFAULT_COUNT, FEWEST_FORMS, CreateOptions
from ..progress import reported_to
from ..reporting.names import zone_title
from ..reporting.to_json import JsonObject
from ..search.drawing import Scene
from .errands import Errand
from .fields import Token, Typed, fields_of, options_from
from .site import embedded
from .studio import Studio, TheStudio
from .uploads import dropped_file, dropped_folder, plain_name
from .wording import worded

# Each has a picture in static/.
CAGES = (
    *("column", "vase", "shade", "turning", "tile", "panel", "baluster"),
    *("cube", "octahedron", "dodecahedron", "icosahedron", "tetrahedron", "torus"),
)
SAMPLES = 6
_SIZES = ("height", "diameter", "side", "relief", "backing", "sides")
_FINER_SIZES = ("bore", "plinth", "base", "capital", "abacus", "taper", "joins", "undercuts")
_OF_A_FILE = ("up", "triangles", "zones")
_OTHERS = ("levels", "sets", "axis", "boundary", "renderer", "seed")
_BY_HAND = ("silhouette", "ornament", "without", "always", "plain", "azimuth", "elevation")
_WORDS = {
    "height": ("Height", ""),
    "diameter": ("Diameter", "the greatest width, ornament included"),
    "side": ("Width", "from edge to edge"),
    "sides": ("Sides", "4, 6, 8, 12 or 16; a tile has 4 or 6"),
    "plinth": ("Plinth", "its height"),
    "base": ("Base", "its height"),
    "capital": ("Capital", "its height"),
    "abacus": ("Abacus", "the height of the slab on top"),
    "taper": ("Taper", "the share of its width that the shaft loses"),
    "up": ("Up axis", "change it if the mesh lies on its side"),
    "levels": ("Levels", "how often the cage is subdivided; each takes four times as long"),
    "sets": ("Sets", "sets of weights, which blend along an axis"),
    "seed": ("Seed", "another number gives other random forms (default: 0)"),
}

router = APIRouter()


class _Point(Schema):
    radius: float
    height: float
    zone: Annotated[str, Field(max_length=60)]


class _Upload(Schema):
    upload: Token | None = None


class _Setup(_Upload):
    cage: str  # one of CAGES, or else "mesh" or "pictures", which `upload` brought
    profile: Annotated[list[_Point], Field(max_length=MAX_POINTS)] | None = None
    options: Typed = Field(default={})

    def as_options(self, studio: Studio) -> CreateOptions:
        if self.cage == "pictures":
            return {"pictures": dropped_file(studio, self.upload).parent}
        offered = _SIZES + _FINER_SIZES + _OF_A_FILE + _OTHERS + _BY_HAND
        options: CreateOptions = options_from(CreateOptions, self.options, offered)
        if self.cage == "mesh":
            options["cage"] = dropped_file(studio, self.upload, CAGE_SUFFIXES)
        elif self.cage in CAGES:
            options["cage"] = self.cage
        else:
            raise VenustasError(f"there is no cage {self.cage!r:.40}; choose one of the pictures")
        if self.profile is not None:
            rows = checked_profile([(p.radius, p.height, zone_name(p.zone)) for p in self.profile])
            path = options["profile"] = dropped_folder(studio, token_hex(8)) / "profile.csv"
            path.write_text("".join(f"{r:f},{z:f},{zone}\n" for r, z, zone in rows), "utf-8")
        return options


class _Preview(_Setup):
    page: Annotated[int, Field(ge=0, lt=10**6)] = 0  # of the random forms


class _Start(_Setup):
    name: str
    count: int = DEFAULT_COUNT
    taste_from: str | None = None  # another study's name


@router.get("/setup")
def setup_page(request: Request, studio: TheStudio) -> HTMLResponse:
    groups = {"sizes": _SIZES, "finer": _FINER_SIZES, "file": _OF_A_FILE, "others": _OTHERS}
    return studio.page(
        request,
        "setup",
        cages=CAGES,
        fields={key: fields_of(CreateOptions, names, _WORDS) for key, names in groups.items()},
        known={
            "sizes": {name: _sizes_of(name) for name in KINDS},
            "profiles": {k: _points(v.usual) for k, v in KINDS.items() if issubclass(v, Turning)},
            "taken": [study.name for study in studio.studies()],
            "suffixes": {"mesh": CAGE_SUFFIXES, "pictures": PICTURE_SUFFIXES},
        },
        ornaments=ORNAMENTS,
        silhouettes=SILHOUETTES,
        studies={studio.name_of(study): study.name for study in studio.studies()},
        count=DEFAULT_COUNT,
    )


@router.post("/api/setup/profile")
def dropped_profile(studio: TheStudio, dropped: _Upload) -> list[JsonObject]:
    return _points(read_profile(dropped_file(studio, dropped.upload)))


@router.post("/api/setup/preview")
def preview(studio: TheStudio, setup: _Preview) -> JsonObject:
    """Random forms, and what holds for each option that was left empty."""
    options, heard = setup.as_options(studio), Errand()
    chosen = options.pop("without", None) or (), options.pop("always", None) or ()
    with reported_to(heard.hear):
        settings = settings_from(options)
    usual = settings.required_space()
    offered, element = ornaments_of(usual), usual.cage.element
    space = with_ornaments(usual, *([name for name in one if name in offered] for one in chosen))
    sizes = element.to_json() if element else {}
    return {
        "pictures": samples(space, settings.view, settings.seed, setup.page),
        "description": worded(element.describe()) if element else "",
        "notes": list(map(worded, heard.notes)),
        "ornaments": offered,
        "zones": {name: zone_title(name) for name in reversed(space.zone_names)},
        "camera": {"azimuth": settings.view.azimuth, "elevation": settings.view.elevation},
        "defaults": {
            "levels": space.low.shape[1],
            **{name: _spelt(name, value) for name, value in sizes.items() if name != "profile"},
        },
    }


@router.post("/api/setup/start")
def start(studio: TheStudio, setup: _Start) -> JsonObject:
    path = studio.home / plain_name(setup.name.strip(), "a study")
    if path.exists() or path.is_symlink() or studio.home.is_symlink():
        raise VenustasError(f"the name {path.name!r} is taken; choose another")
    check_count(setup.count, FEWEST_FORMS)
    options = setup.as_options(studio)
    if setup.taste_from:
        options["taste_from"] = studio.path_of(setup.taste_from)
    with reported_to(Errand().hear):
        operations.create(path, options)
    site = studio.open(path)
    if setup.cage != "pictures":
        site.grow(setup.count)
    return {"next": site.link("/")}


def samples(space: Space, view: View, seed: int, page: int) -> list[str]:
    check_levels(space.cage, space.low.shape[1])
    pictures = sample_pictures(Scene(space, view, "numba"), seed, page * SAMPLES)
    return list(map(embedded, islice(pictures, SAMPLES)))


def _sizes_of(kind: str) -> list[str]:
    return ["undercuts" if one.name == "castable" else one.name for one in fields(KINDS[kind])]


def _points(profile: tuple[tuple[float, float, str], ...]) -> list[JsonObject]:
    return [{"radius": radius, "height": height, "zone": zone} for radius, height, zone in profile]


def _spelt(name: str, value: object) -> str:
    return f"{round(value, 1):g} mm" if isinstance(value, float) and name != "taper" else str(value)
