"""What the Make page offers: the options of `export`, grouped by what they make."""

from dataclasses import dataclass, field

from ..forms.elements.tile import Tile
from ..forms.geometry.cage import Cage
from ..options import ExportOptions, PhotoOptions
from .fields import Field, fields_of

_Words = dict[str, tuple[str, str]]  # an option's label and hint

_USUAL_SIZE = "200mm"
_USUAL_COUNT = 24  # of a longer list, so that one click does not start a thousand solids
_LENGTH: _Words = {"size": ("Longest side", "as in 200mm, 20cm, 3m or 8in")}
_PIXELS = "along the longer side, or as in 1920x1080 or 4k"
_WORDS: _Words = {
    "levels": ("Levels", "more is smoother on a large piece (default: the study's)"),
    "hollow": ("Hollow", "the wall around a cavity with drain holes, as in 3mm (default: solid)"),
    "shell": ("Shell", "an even wall with open rims; vases and shades have 2mm"),
    "foot": ("Flat foot", "how much of the bottom is flattened, or none (default: if needed)"),
    "min_wall": ("Minimum wall", "thinner parts are thickened to this (default: by the size)"),
    "detail": ("Detail", "the smallest feature that is kept (default: by the size)"),
    "core": ("Core", "the diameter of an upright hole, as for a rod (default: none)"),
    "count": ("How many", "only the first of the list (default: all)"),
    "cage": ("On another cage", "the same weights on another shape"),
    "height": ("Real height", "it sets the scale beside a person"),
    "figure": ("With a person, for scale", ""),
    "close_up": ("Close up", ""),
    "lit": ("Lit from inside", "for a shade or a pierced form"),
    "maps": ("The five maps instead", "depth, curvature and the like, side by side"),
}
_SOLID = ("min_wall", "detail", "core", "levels")
_SCENE = tuple(name for name in PhotoOptions.__annotations__ if name != "photo")
_FINE_SCENE = ("height", "turn", "samples")


@dataclass(frozen=True)
class Product:
    title: str
    purpose: str
    suffixes: tuple[str, ...]
    main: tuple[str, ...] = ()
    more: tuple[str, ...] = ()
    fixed: ExportOptions = field(default_factory=ExportOptions)
    words: _Words = field(default_factory=dict)
    preset: dict[str, str] = field(default_factory=dict)  # what is typed in to begin with
    together: str = ""  # what a list makes as one file, if it can

    @property
    def offered(self) -> tuple[str, ...]:
        return (*self.main, *self.more, "count", *["beside"] * bool(self.together))


PRODUCTS = {
    "print": Product(
        "3D print",
        "One watertight body at a real size, checked for places that may snap.",
        (".stl", ".3mf", ".obj", ".ply"),
        ("size", "hollow", "bed", "pins"),
        ("shell", "foot", "dowel", *_SOLID),
        {"solid": True},
        _LENGTH
        | {
            "bed": ("Printer's bed", "cut it into pieces that fit, as in 250x210x220mm"),
            "pins": ("Pin holes between the pieces", ""),
            "dowel": ("Pins", "their diameter (default: by the size)"),
        },
    ),
    "slices": Product(
        "Slices",
        "Numbered parts for a laser or a router, nested on sheets, to be stacked on dowels.",
        (".dxf", ".svg"),
        ("size", "sheet", "bed", "kerf"),
        ("dowel", "segments", "hollow", "shell", "foot", *_SOLID),
        {"solid": True},
        _LENGTH
        | {
            "sheet": ("Sheet thickness", ""),
            "bed": ("Sheet size", "leave it empty for a file for each slice"),
            "dowel": ("Dowels", "their diameter, or none (default: by the size)"),
        },
        {"sheet": "6mm", "bed": "600x400mm"},
    ),
    "photo": Product(
        "Photo",
        "A path-traced picture for a portfolio. It takes about a minute; fewer pixels are quicker.",
        (".jpg", ".png"),
        (*(name for name in _SCENE if name not in _FINE_SCENE), "size"),
        (*_FINE_SCENE, "levels"),
        {"photo": True},
        {
            "size": ("Pixels", f"{_PIXELS} (default: 1600)"),
            "material": ("Material", "default: plaster"),
            "background": ("Background", "transparent needs PNG (default: by the material)"),
        },
        together="All in one photo",
    ),
    "film": Product(
        "Film",
        "The form on a turntable. Grey is quick; a material is path-traced, and takes far longer.",
        (".webp", ".gif", ".mp4"),
        ("seconds", "size", "material"),
        (*(name for name in _SCENE if name != "material"), "levels"),
        words={"size": ("Pixels", _PIXELS), "material": ("Material", "default: grey")},
    ),
    "model": Product(
        "Model to send",
        "A small GLB with a material and baked shadows, which opens in any 3D viewer.",
        (".glb",),
        ("material", "size", "megabytes"),
        words=_LENGTH | {"material": ("Material", "")},
        preset={"material": "plaster"},
    ),
    "mesh": Product(
        "Raw mesh",
        "The surface as it is, for a modelling program. It may cross itself, so do not print it.",
        (".obj", ".ply", ".stl", ".glb"),
        ("size", "levels"),
        ("cage", "boundary"),
        words=_LENGTH,
        together="All in one grid",
    ),
    "picture": Product(
        "Picture",
        "The study's own grey picture, larger. A PNG of one form carries its recipe.",
        (".png", ".npz"),
        ("size", "maps"),
        ("levels",),
        words={"size": ("Pixels", f"{_PIXELS}; NPZ holds the maps as numbers")},
        together="All on one contact sheet",
    ),
    "recipe": Product(
        "Recipe", "A small file from which Venustas makes this very form again.", (".json",)
    ),
}


@dataclass(frozen=True)
class Offer:
    product: Product
    main: list[Field]
    more: list[Field]
    preset: dict[str, str]


def offers(cage: Cage, listed: int | None) -> dict[str, Offer]:
    """Each product's fields, as they suit forms of this cage. An element keeps its real size.

    `listed` is the length of the list that is to be made, if it is one.
    """
    is_list, first = (
        listed is not None,
        {"count": str(_USUAL_COUNT)} if (listed or 0) > _USUAL_COUNT else {},
    )
    size = f"{cage.element.size:g}mm" if cage.element else _USUAL_SIZE
    unsuited = () if isinstance(cage.element, Tile) else ("tiles",)

    def offer(product: Product) -> Offer:
        main, more = (
            fields_of(
                ExportOptions, [n for n in names if n not in unsuited], _WORDS | product.words
            )
            for names in ((*["count"] * is_list, *product.main), product.more)
        )
        is_length = product.words.get("size") == _LENGTH["size"]
        return Offer(
            product, main, more, first | product.preset | ({"size": size} if is_length else {})
        )

    return {name: offer(product) for name, product in PRODUCTS.items()}
