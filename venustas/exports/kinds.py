"""What an export makes, going by the file's extension and the options."""

from typing import Literal

from ..forms.errors import VenustasError
from ..options import ExportOptions, PhotoOptions, WorkshopOptions

Kind = Literal["plain", "solid", "photo", "film", "glb"]
_FILMS, _SOLIDS = (".mp4", ".webp", ".gif"), (".3mf", ".svg", ".dxf")


def given(options: ExportOptions, *names: str) -> list[str]:
    """Those that are set, as the command line spells them. A zero is set, and False is not."""
    values = dict(options)
    return [
        n.replace("_", "-") for n in names if values.get(n) is not None and values[n] is not False
    ]


def photo_options(options: ExportOptions) -> list[str]:
    return given(options, *PhotoOptions.__annotations__)


def kind_of(suffix: str, options: ExportOptions) -> Kind:
    """Refuses an option that would have no effect on it."""
    solid, photo = given(options, *WorkshopOptions.__annotations__), photo_options(options)
    kind: Kind = "plain"
    if solid or suffix in _SOLIDS:
        kind = "solid"
    elif suffix in _FILMS:
        kind = "film"
    elif suffix == ".glb" and given(options, "material", "megabytes"):
        kind, photo = "glb", [name for name in photo if name != "material"]
    elif photo:
        kind = "photo"
    if kind == "solid" and options.get("maps"):
        raise VenustasError("a solid has no maps; leave one of the two out")
    strays = {
        "a photo or a film": photo if kind in ("solid", "glb") else [],
        "a film in .mp4, .webp or .gif": given(options, "seconds") if kind != "film" else [],
        "a .glb": given(options, "megabytes") if kind != "glb" else [],
        "a plain picture": given(options, "maps") if kind != "plain" else [],
        "a cage file given with --cage": []
        if options.get("cage")
        else given(options, "up", "triangles"),
    }
    for purpose, names in strays.items():
        if names:
            raise VenustasError(f"{names[0]} is for {purpose}; leave it out")
    return kind
