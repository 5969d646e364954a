"""The recipe: everything that determines a form. Its file format is in docs/formats.md."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import FailFast, Field, create_model

from ..elements.kinds import element_cage
from ..errors import VenustasError, blaming
from ..frozen import ReadOnlyArrays
from ..geometry.boundary import Boundary
from ..geometry.builtin import builtin_cage
from ..geometry.cage import Axis, Cage, Up
from ..geometry.zones import Joins, Zones
from ..io.schema import Schema, validated
from ..io.textfile import check_format, parse_json, read_text
from .checks import check_ornament_suits, checked_layout, checked_weights, zone_names_of
from .controls import CONTROL_NAMES, SWITCHES, Ornament
from .ornament import checked_ornament, ornament_json, without_idle
from .weights import AFTER_FIRST_LEVEL, MAX_LEVELS, MAX_SETS, MAX_WEIGHT, NAMES

FORMAT = 3  # a recipe is written in the earliest format that can hold it
MAX_FILE_BYTES = 50_000_000

Weight = Annotated[float, Field(ge=-MAX_WEIGHT, le=MAX_WEIGHT)]
_WEIGHT_FIELDS: dict[str, Any] = dict.fromkeys(NAMES, (Weight, 0.0))
_Level: Any = create_model("Level", __base__=Schema, **_WEIGHT_FIELDS)
_Levels = Annotated[list[_Level], Field(min_length=1, max_length=MAX_LEVELS)]


class _Zone(Schema):
    levels: _Levels
    ornament: dict[str, Any] = Field(default_factory=dict)


class _Set(_Zone):
    at: Annotated[float, Field(ge=0, le=1)]


class _Zones(Schema):
    names: list[str]
    faces: Annotated[list[int], FailFast()]
    joins: Joins = "crisp"


class _NamedCage(Schema):
    name: str
    silhouette: float | str


class _InlineCage(Schema):
    # Without FailFast, a large cage with one fault throughout would collect millions of errors.
    vertices: Annotated[list[Annotated[list[float], Field(min_length=3, max_length=3)]], FailFast()]
    faces: Annotated[list[list[int]], FailFast()]
    up: Up = "z"
    creases: list[Any] = Field(default_factory=list)
    locks: list[Any] = Field(default_factory=list)
    zones: _Zones | None = None
    silhouette: float | str | None = None


class _RecipeFile(Schema):
    format: Literal[1, 2, 3]
    cage: Any
    boundary: Annotated[Boundary, Field(strict=False)] = Boundary.FREE
    levels: _Levels | None = None
    ornament: dict[str, Any] = Field(default_factory=dict)
    axis: Axis | None = None
    sets: Annotated[list[_Set], Field(min_length=2, max_length=MAX_SETS)] | None = None
    zones: dict[str, _Zone] | None = None


@dataclass(frozen=True, eq=False)
class Recipe(ReadOnlyArrays):
    """A cage, a boundary mode, weights of shape (sets, levels, 7), and ornament.

    With more than one set, `stops` holds each set's position along `axis`, from 0 to 1; or
    there is no axis, and each set belongs to one of the cage's zones.
    `ornament` may be given by name, as `{"fine_depth": 1}` or as one such mapping for each set; it
    is kept as (sets, controls) numbers.

    A recipe is checked when it is made and never changes, so its id stays true. For other
    weights, make another: `dataclasses.replace(recipe, weights=...)`.
    """

    cage: Cage
    weights: NDArray[np.float64]
    boundary: Boundary = Boundary.FREE
    axis: Axis | None = None
    stops: tuple[float, ...] = (0.0,)
    ornament: Any = None

    def __post_init__(self) -> None:
        weights = checked_weights(self.weights, "the weights")
        layout = checked_layout(self.cage, self.boundary, self.axis, self.stops, len(weights))
        ornament = without_idle(checked_ornament(self.ornament, len(weights)))
        check_ornament_suits(self.cage, ornament)
        self._set(weights=weights, ornament=ornament, **layout)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Recipe":
        """Read a recipe file, or the recipe that a PNG picture carries."""
        path = Path(path)
        if path.suffix.lower() == ".png":
            from ..io.picturefile import carried_recipe

            text = carried_recipe(path)
            if text is None:
                raise VenustasError(f"{path}: this picture carries no recipe")
        else:
            text = read_text(path, MAX_FILE_BYTES)
        with blaming(path):
            return cls.from_json(parse_json(text))

    @classmethod
    def from_json(cls, data: Any, cage: Cage | None = None) -> "Recipe":
        """Check and read the parsed content of a recipe file. `cage` stands in for its own."""
        check_format(data, FORMAT)
        file = validated(_RecipeFile, data)
        given = [key for key in ("levels", "zones", "axis", "sets") if getattr(file, key)]
        if given not in (["levels"], ["zones"], ["axis", "sets"]):
            raise VenustasError(
                'a recipe needs either "levels", "zones", or both "axis" and "sets"'
            )
        cage = cage or cage_from_json(file.cage)
        if file.zones:
            sets = [_Set(at=0.0, **dict(zone)) for zone in _in_order(file.zones, cage)]
        else:
            sets = file.sets or [_Set(at=0.0, levels=file.levels or [])]
        if len({len(one.levels) for one in sets}) > 1:
            raise VenustasError("every set needs the same number of levels")
        stops = tuple(one.at for one in sets)
        weights = [[list(level.model_dump().values()) for level in one.levels] for one in sets]
        ornament = [file.ornament | one.ornament for one in sets]
        return cls(cage, np.array(weights), file.boundary, file.axis, stops, ornament)

    def to_json(self, *, with_cage: bool = True) -> dict[str, Any]:
        """The content of a recipe file, with zero weights and idle ornament left out."""
        cage = self.cage.to_json() if with_cage else self.cage.key
        number = format_for(self.cage, self.has_ornament)
        return {"format": number, "cage": cage, **self._besides_cage(True)}

    def to_text(self) -> str:
        """A recipe file's text, with one level to a line."""
        lines = [f' "{key}": {json.dumps(value)}' for key, value in self.to_json().items()]
        text = ",\n".join(lines).replace("[{", "[\n  {").replace("}, {", "},\n  {")
        text = text.replace('], "ornament"', '],\n  "ornament"')
        for name in self.zone_names:
            text = text.replace(f'"{name}": {{"levels"', f'\n  "{name}": {{"levels"')
        return "{\n" + text.replace(" \n", "\n") + "\n}\n"

    def on(self, cage: Cage) -> "Recipe":
        """The same weights on another cage. Sets that ran upward still run upward.

        Zones stay zones if the cage has the same ones, and otherwise become such sets.
        """
        if self.zone_names and (cage.zones is None or cage.zones.names != self.zone_names):
            stops = tuple(np.linspace(0, 1, len(self.stops)).round(3).tolist())
            return replace(self, cage=cage, axis=cage.up, stops=stops)
        return replace(self, cage=cage, axis=cage.up if self.axis == self.cage.up else self.axis)

    @property
    def zone_names(self) -> tuple[str, ...]:
        """The zone of each set, if it has zones."""
        return zone_names_of(self.cage, self.axis, len(self.stops))

    def with_zone(self, name: str, other: "Recipe") -> "Recipe":
        """With another form's weights and ornament in one zone: its capital, say, on this shaft."""
        for recipe in (self, other):
            if name not in recipe.zone_names:
                have = ", ".join(recipe.zone_names) or "none"
                raise VenustasError(f"{recipe.id} has no zone {name!r:.40}; it has {have}")
        here, there = self.zone_names.index(name), other.zone_names.index(name)
        weights, ornament = self.weights.copy(), self.ornament.copy()
        weights[here] = other.with_levels(self.levels).weights[there]
        ornament[here] = other.ornament[there]
        return replace(self, weights=weights, ornament=ornament)

    @property
    def levels(self) -> int:
        return int(self.weights.shape[1])

    def with_levels(self, levels: int) -> "Recipe":
        """Cut to fewer levels, or with plain ones added, which draw the same form more smoothly."""
        if isinstance(levels, bool) or not isinstance(levels, int) or not 1 <= levels <= MAX_LEVELS:
            raise VenustasError(
                f"levels must be a whole number from 1 to {MAX_LEVELS}, not {levels!r:.40}"
            )
        added = (0, 0), (0, max(levels - self.levels, 0)), (0, 0)
        return replace(self, weights=np.pad(self.weights[:, :levels], added))

    @property
    def values(self) -> NDArray[np.float64]:
        """All its numbers in one row: the weights, and then each control for each set in turn."""
        return flattened(self.weights, self.ornament)

    @property
    def ornaments(self) -> list[Ornament]:
        """Each set's ornament, by name."""
        return [dict(zip(CONTROL_NAMES, row, strict=True)) for row in self.ornament.tolist()]

    def uses(self, *switches: str) -> bool:
        """Whether any set turns on any of those ornaments."""
        return not self._switched_on.isdisjoint(switches)

    @property
    def has_ornament(self) -> bool:
        return bool(self._switched_on)

    @cached_property
    def _switched_on(self) -> frozenset[str]:
        return frozenset(compress(CONTROL_NAMES, self.ornament.any(axis=0))).intersection(SWITCHES)

    @cached_property
    def id(self) -> str:
        """The form's id. It starts with a letter, so that spreadsheets leave it alone."""
        content = json.dumps([self.cage.key, self._besides_cage(False)], sort_keys=True)
        return "f" + hashlib.sha256(content.encode()).hexdigest()[:12]

    def _besides_cage(self, with_defaults: bool) -> dict[str, Any]:
        """An id leaves out controls at their defaults, so that a new control changes no id."""
        data: dict[str, Any] = {} if self.boundary is Boundary.FREE else {"boundary": self.boundary}
        sets = [
            [
                {
                    name: value
                    for name, value in zip(NAMES, level, strict=True)
                    if value and (number or name not in AFTER_FIRST_LEVEL)
                }
                for number, level in enumerate(levels)
            ]
            for levels in self.weights.tolist()
        ]
        parts: list[dict[str, Any]] = [{"levels": levels} for levels in sets]
        for part, ornament in zip(parts, self.ornaments, strict=True):
            if named := ornament_json(ornament, with_defaults=with_defaults):
                part["ornament"] = named
        if self.zone_names:
            return data | {"zones": dict(zip(self.zone_names, parts, strict=True))}
        if self.axis is None:
            return data | parts[0]
        placed = [{"at": at, **part} for at, part in zip(self.stops, parts, strict=True)]
        return data | {"axis": self.axis, "sets": placed}


def flattened(weights: NDArray[np.float64], ornament: NDArray[np.float64]) -> NDArray[np.float64]:
    """The layout of `Recipe.values`. A control that is added later goes at the very end."""
    return np.concatenate([weights.ravel(), ornament.T.ravel()])


def cage_from_json(data: Any) -> Cage:
    """The cage that a recipe's "cage" key names or holds."""
    if isinstance(data, str):
        return builtin_cage(data)
    with blaming("cage"):
        if isinstance(data, dict) and "element" in data:
            return element_cage(data["element"], **{k: data[k] for k in data.keys() - {"element"}})
        if isinstance(data, dict) and "name" in data:
            named: Any = validated(_NamedCage, data)
            return replace(builtin_cage(named.name), silhouette=named.silhouette)
        inline = validated(_InlineCage, data)
        given = dict(inline)
        given["zones"] = inline.zones and Zones(**dict(inline.zones))
    return Cage(**given)


def format_for(cage: Cage, has_ornament: bool) -> int:
    """The earliest format of a recipe, or of study.toml, that holds such forms."""
    return 3 if cage.is_fitted else 2 if has_ornament or cage.has_tags else 1


def _in_order(zones: dict[str, _Zone], cage: Cage) -> list[_Zone]:
    names = cage.zones.names if cage.zones else ()
    if set(zones) != set(names):
        raise VenustasError(
            f"the recipe's zones are {', '.join(zones):.200}, but its cage's are "
            f"{', '.join(names) or 'none'}"
        )
    return [zones[name] for name in names]
