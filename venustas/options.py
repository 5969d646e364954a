"""The options of the commands, each defined once.

These classes type the keywords of `Study`, from which the command line builds its flags and
`checks.py` its checks. None, or a missing key, means the default.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict, Union

if TYPE_CHECKING:
    from .forms.recipes.recipe import Recipe

DEFAULT_COUNT = 1000
FEWEST_FORMS = 4  # that a judge can be trained on

PathName = str | PathLike[str]
FormName = Union[PathName, "Recipe"]  # an id, a recipe, its file, or a picture that carries one
Repeats = Literal["skip", "keep"]
Length = str | float  # "20cm", or millimetres
MaterialName = Literal["plaster", "stone", "bronze", "porcelain"]
Background = Literal["light", "dark", "transparent"]

_CAGES = (
    "column, tile, vase, shade, turning, cube, tetrahedron, octahedron, dodecahedron, "
    "icosahedron, torus, panel, baluster"
)


@dataclass(frozen=True)
class Help:
    """How an option shows on the command line."""

    text: str
    value: str | None = None  # what stands for its value; choices stand for themselves
    flag: str | None = None  # where it is not the option's own name


class SeedOption(TypedDict, total=False):
    seed: Annotated[int | None, Help("default: the seed in study.toml", "N")]


class JudgeOption(TypedDict, total=False):
    judge: Annotated[int | None, Help("use this judge instead of the current one", "N")]


class BoundaryOption(TypedDict, total=False):
    boundary: Annotated[
        Literal["free", "corners", "fixed"] | None, Help("fixed keeps an open cage's rim in place")
    ]


class CageFileOptions(TypedDict, total=False):
    up: Annotated[Literal["y", "z"] | None, Help("a cage file's up axis (default: its format's)")]
    triangles: Annotated[
        Literal["keep", "join"] | None,
        Help("default: join into polygons in STL, glTF, 3MF and other plainly split files"),
    ]


class ElementOptions(TypedDict, total=False):
    """The real sizes of a column, a tile, a vase, a shade or a turning."""

    height: Annotated[Length | None, Help("the real height (default for a column: 2.7m)", "L")]
    diameter: Annotated[Length | None, Help("the greatest width, ornament included", "L")]
    bore: Annotated[Length | None, Help("keep this diameter clear, as for a post", "L")]
    sides: Annotated[int | None, Help("4, 6, 8, 12 or 16; for a tile, 4 or 6", "N")]
    plinth: Annotated[Length | None, Help("the height of a column's plinth", "L")]
    base: Annotated[Length | None, Help("likewise, of its base", "L")]
    capital: Annotated[Length | None, Help("likewise, of its capital", "L")]
    abacus: Annotated[Length | None, Help("likewise, of the slab on its top", "L")]
    taper: Annotated[
        float | None, Help("the share of its width that a shaft loses (default: 0.14)", "S")
    ]
    profile: Annotated[
        PathName | None, Help("rows of radius and height, for a vase, shade or turning", "FILE")
    ]
    side: Annotated[Length | None, Help("a tile's width, edge to edge (default: 150mm)", "L")]
    relief: Annotated[Length | None, Help("the greatest depth of a tile's relief", "L")]
    backing: Annotated[Length | None, Help("a tile's thickness behind its relief", "L")]
    undercuts: Annotated[
        Literal["allow", "none"] | None, Help("none: a tile that comes out of a rigid mould")
    ]


class FormOptions(BoundaryOption, ElementOptions, CageFileOptions, total=False):
    """What a new study's forms are like."""

    cage: Annotated[
        PathName | None,
        Help(f"{_CAGES}, or an OBJ, PLY, OFF, STL, glTF, 3MF or 3DM file", "NAME|FILE"),
    ]
    levels: Annotated[int | None, Help("default: what gives about 400,000 quads", "N")]
    ornament: Annotated[
        Literal["default", "none"] | None, Help("none: smooth forms, by the experiment's one rule")
    ]
    without: Annotated[
        Sequence[str] | None,
        Help("no form has it: bold, fine, echo, crease, lock, openwork or twist", "ORNAMENT"),
    ]
    always: Annotated[Sequence[str] | None, Help("every form has it", "ORNAMENT")]
    azimuth: Annotated[float | None, Help("the camera's turn from the front", "DEGREES")]
    elevation: Annotated[float | None, Help("its height above the horizon", "DEGREES")]
    silhouette: Annotated[
        str | float | None,
        Help("how closely forms keep to the cage: loose, medium, strict, or 0 to 1", "S"),
    ]
    zones: Annotated[
        Literal["groups", "none"] | None, Help("default: an OBJ's groups, if it has 2 to 8")
    ]
    joins: Annotated[
        Literal["crisp", "soft"] | None, Help("how zones meet, or a tile meets the next")
    ]
    plain: Annotated[Sequence[str] | None, Help("leave this zone plain, as in shaft", "ZONE")]
    renderer: Annotated[Literal["numba", "pyrender"] | None, Help("default: numba")]
    sets: Annotated[int | None, Help("sets of weights to blend along an axis", "N")]
    axis: Annotated[Literal["x", "y", "z"] | None, Help("the axis of the sets (default: up)")]


class StudyOptions(FormOptions, SeedOption, total=False):
    taste_from: Annotated[PathName | None, Help("start from that study's judge", "STUDY")]


class CreateOptions(StudyOptions, total=False):
    pictures: Annotated[
        PathName | None, Help("study copies of your own pictures instead of forms", "FOLDER")
    ]


class WorkOptions(SeedOption, total=False):
    """Where forms are drawn."""

    workers: Annotated[int | None, Help("default: one for each core", "N")]
    executor: Annotated[
        Literal["threads", "processes"] | None,
        Help("what the workers are (default: whichever are quicker)"),
    ]
    scheduler: Annotated[str | None, Help("work on a Dask cluster", "ADDRESS")]


class SearchOptions(WorkOptions, JudgeOption, total=False):
    time: Annotated[
        str | float | None, Help("search this long, as in 8h or 90m (default: 90s)", "T")
    ]
    until: Annotated[str | None, Help("search until this time of day", "HH:MM")]
    evaluations: Annotated[int | None, Help("try this many forms", "N")]
    start: Annotated[
        FormName | None,
        Help('start from this id or recipe; "starred" finds more like those', "FORM", "--from"),
    ]
    blend: Annotated[
        FormName | None, Help("find forms between this one and that of --from", "FORM")
    ]
    hold: Annotated[
        Sequence[str | int] | None,
        Help("keep as at the start: 1-3, 2.edge_blend, shape, ornament, fine, shaft", "WHAT"),
    ]
    require: Annotated[
        Sequence[str] | None, Help('winners must obey it, as in "convexity<0.7"', "RULE")
    ]
    size: Annotated[
        Length | None,
        Help("the longest side for rules on width, height, volume and neck, as in 200mm", "L"),
    ]
    like: Annotated[PathName | None, Help("pull toward this picture's texture", "PICTURE")]
    like_share: Annotated[
        float | None, Help("its share against the judge, up to 1 (default: 0.8)", "S")
    ]
    climbs: Annotated[int | None, Help("climbs side by side (default: twice the cores)", "N")]


class ServeOptions(SeedOption, JudgeOption, total=False):
    port: Annotated[int | None, Help("default: the last one, 8000, or any that is free", "P")]
    no_browser: Annotated[bool | None, Help("do not open a browser")]
    share: Annotated[bool | None, Help("print a secret link with which colleagues can vote")]


class ImportOptions(TypedDict, total=False):
    voter: Annotated[str | None, Help("the voter of rows that name none", "NAME")]
    left_column: Annotated[str | None, Help("the file's name for it", "NAME")]
    right_column: Annotated[str | None, Help("the file's name for it", "NAME")]
    winner_column: Annotated[str | None, Help("the file's name for it", "NAME")]
    voter_column: Annotated[str | None, Help('likewise, or "none" to ignore it', "NAME")]
    id_column: Annotated[str | None, Help('likewise, or "none" to ignore it', "NAME")]
    left_wins: Annotated[str | None, Help("how the winner column says this", "WORD")]
    right_wins: Annotated[str | None, Help("how the winner column says this", "WORD")]
    tie: Annotated[str | None, Help("how the winner column says this", "WORD")]
    repeats: Annotated[Repeats | None, Help("what to do with rows that may repeat stored votes")]


class ForceOption(TypedDict, total=False):
    force: Annotated[bool | None, Help("replace a file even if Venustas did not write it")]


class SolidLengths(TypedDict, total=False):
    detail: Annotated[Length | None, Help("a solid's resolution (default: 0.3mm at 200mm)", "L")]
    min_wall: Annotated[
        Length | None, Help("thicken thinner parts to this (default: 1mm at 200mm)", "L")
    ]
    foot: Annotated[
        Length | None,
        Help("flatten this much of the bottom, or none (default: a foot if needed)", "L"),
    ]
    hollow: Annotated[Length | None, Help("leave a wall this thick, with drain holes", "L")]
    shell: Annotated[
        Length | None, Help("an even wall with open rims (default for vases and shades: 2mm)", "L")
    ]
    bed: Annotated[
        str | tuple[Length, ...] | list[Length] | None,
        Help("a printer's bed, as in 250x210x220mm; for slices, a sheet, as in 600x400mm", "SIZE"),
    ]
    core: Annotated[Length | None, Help("drill an upright hole of this diameter", "L")]
    sheet: Annotated[Length | None, Help("the thickness of stacked slices, as SVG or DXF", "L")]
    kerf: Annotated[Length | None, Help("the width of the cutter's cut (default: 0)", "L")]
    dowel: Annotated[
        Length | None, Help("the diameter of dowels or pins, or none (default: by the size)", "L")
    ]


class WorkshopOptions(SolidLengths, total=False):
    """Any of these asks for a solid."""

    solid: Annotated[bool | None, Help("one watertight body, for printing")]
    pins: Annotated[bool | None, Help("matching holes for pins between a bed's pieces")]
    segments: Annotated[
        int | None, Help("cut large slices into this many (default: whole, unless wasteful)", "N")
    ]


class PhotoOptions(TypedDict, total=False):
    """Any of these asks for a path-traced picture or film."""

    photo: Annotated[bool | None, Help("a path-traced picture or film")]
    material: Annotated[
        MaterialName | None, Help("of a photo (default: plaster), or of a GLB that is to be sent")
    ]
    background: Annotated[Background | None, Help("default: whichever sets the material off")]
    figure: Annotated[bool | None, Help("a person beside the form, for scale")]
    height: Annotated[
        Length | None, Help("the form's real height in a photo (default: an element's own)", "L")
    ]
    close_up: Annotated[bool | None, Help("the part with the most detail")]
    tiles: Annotated[str | None, Help("a wall of this many tiles (default: 4x3)", "WxH")]
    lit: Annotated[bool | None, Help("a lamp inside a shade or a pierced form, in a dark room")]
    turn: Annotated[float | None, Help("turn the form by this many degrees", "DEG")]
    samples: Annotated[int | None, Help("rays for each pixel (default: 4, or 2 in a film)", "N")]


class ListOptions(TypedDict, total=False):
    """Which forms are exported together."""

    count: Annotated[int | None, Help("only the first N of a list", "N")]
    job: Annotated[int | None, Help("that job's winners or atlas (default: the last)", "N")]
    beside: Annotated[
        Sequence[FormName] | None, Help("add this form to the photo, sheet or grid", "FORM")
    ]


class ExportOptions(
    WorkshopOptions,
    PhotoOptions,
    ListOptions,
    BoundaryOption,
    CageFileOptions,
    ForceOption,
    total=False,
):
    size: Annotated[
        Length | None,
        Help("a mesh's longest side (200mm), or a picture's (2048, 1920x1080, 4k)", "SIZE"),
    ]
    maps: Annotated[bool | None, Help("the five maps side by side, instead of the picture")]
    format: Annotated[
        str | None, Help("the kind of file to write into a folder (default: png)", "EXT")
    ]
    cage: Annotated[PathName | None, Help("apply the weights to another cage", "NAME|FILE")]
    take: Annotated[
        Sequence[str] | None, Help("a zone from another form, as in capital=ID", "ZONE=FORM")
    ]
    levels: Annotated[
        int | None, Help("subdivide this often; more is smoother on a large piece", "N")
    ]
    seconds: Annotated[float | None, Help("how long a film's turn takes (default: 8)", "S")]
    megabytes: Annotated[
        float | None, Help("the most for a GLB that is to be sent (default: 5)", "MB")
    ]
