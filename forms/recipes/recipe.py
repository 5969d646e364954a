"""The recipe: everything that determines a form. Its file format is in docs/formats.md."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import FailFast, Field, create_model

from ..errors import VenustasError, blaming
from ..frozen import ReadOnlyArrays
from ..geometry.boundary import Boundary
from ..geometry.builtin import builtin_cage
from ..geometry.cage import Axis, Cage, Up
from ..io.schema import Schema, validated
from ..io.textfile import check_format, parse_json, read_text
from .checks import checked_layout, checked_weights
from .weights import AFTER_FIRST_LEVEL, MAX_LEVELS, MAX_SETS, MAX_WEIGHT, NAMES

FORMAT = 1
MAX_FILE_BYTES = 50_000_000

Weight = Annotated[float, Field(ge=-MAX_WEIGHT, le=MAX_WEIGHT)]
_WEIGHT_FIELDS: dict[str, Any] = dict.fromkeys(NAMES, (Weight, 0.0))
_Level: Any = create_model("Level", __base__=Schema, **_WEIGHT_FIELDS)
_Levels = Annotated[list[_Level], Field(min_length=1, max_length=MAX_LEVELS)]


class _Set(Schema):
    at: Annotated[float, Field(ge=0, le=1)]
    levels: _Levels


class _InlineCage(Schema):
    # Without FailFast, a large cage with one fault throughout would collect millions of errors.
    vertices: Annotated[list[Annotated[list[float], Field(min_length=3, max_length=3)]], FailFast()]
    faces: Annotated[list[list[int]], FailFast()]
    up: Up = "z"


class _RecipeFile(Schema):
    format: Literal[1]
    cage: Any
    boundary: Annotated[Boundary, Field(strict=False)] = Boundary.FREE
    levels: _Levels | None = None
    axis: Axis | None = None
    sets: Annotated[list[_Set], Field(min_length=2, max_length=MAX_SETS)] | None = None


@dataclass(frozen=True, eq=False)
class Recipe(ReadOnlyArrays):
    """A cage, a boundary mode and weights of shape (sets, levels, 7).

    With more than one set, `stops` holds each set's position along `axis`, from 0 to 1.
    A recipe is checked when it is made and never changes, so its id stays true. For other
    weights, make another: `dataclasses.replace(recipe, weights=...)`.
    """

    cage: Cage
    weights: NDArray[np.float64]
    boundary: Boundary = Boundary.FREE
    axis: Axis | None = None
    stops: tuple[float, ...] = (0.0,)

    def __post_init__(self) -> None:
        weights = checked_weights(self.weights, "the weights")
        layout = checked_layout(self.cage, self.boundary, self.axis, self.stops, len(weights))
        self._set(weights=weights, **layout)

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
        if file.levels is not None and file.sets is None and file.axis is None:
            sets = [_Set(at=0.0, levels=file.levels)]
        elif file.levels is None and file.sets is not None and file.axis is not None:
            sets = file.sets
        else:
            raise VenustasError('a recipe needs either "levels", or both "axis" and "sets"')
        if len({len(one.levels) for one in sets}) > 1:
            raise VenustasError("every set needs the same number of levels")
        stops = tuple(one.at for one in sets)
        weights = [[list(level.model_dump().values()) for level in one.levels] for one in sets]
        cage = cage or cage_from_json(file.cage)
        return cls(cage, np.array(weights), file.boundary, file.axis, stops)

    def to_json(self, *, with_cage: bool = True) -> dict[str, Any]:
        """The content of a recipe file, with defaults omitted."""
        cage = self.cage.to_json() if with_cage else self.cage.key
        return {"format": FORMAT, "cage": cage, **self._besides_cage()}

    def to_text(self) -> str:
        """A recipe file's text, with one level to a line."""
        lines = [f' "{key}": {json.dumps(value)}' for key, value in self.to_json().items()]
        text = ",\n".join(lines).replace("[{", "[\n  {").replace("}, {", "},\n  {")
        return "{\n" + text + "\n}\n"

    def on(self, cage: Cage) -> "Recipe":
        """The same weights on another cage. Sets that ran upward still run upward."""
        moved = replace(self, cage=cage)
        return replace(moved, axis=cage.up) if self.axis == self.cage.up else moved

    @property
    def levels(self) -> int:
        return int(self.weights.shape[1])

    @cached_property
    def id(self) -> str:
        """The form's id. It starts with a letter, so that spreadsheets leave it alone."""
        content = json.dumps([self.cage.key, self._besides_cage()], sort_keys=True)
        return "f" + hashlib.sha256(content.encode()).hexdigest()[:12]

    def _besides_cage(self) -> dict[str, Any]:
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
        if self.axis is None:
            return data | {"levels": sets[0]}
        placed = [{"at": at, "levels": levels} for at, levels in zip(self.stops, sets, strict=True)]
        return data | {"axis": self.axis, "sets": placed}


def cage_from_json(data: Any) -> Cage:
    """The cage that a recipe's "cage" key names or holds."""
    if isinstance(data, str):
        return builtin_cage(data)
    with blaming("cage"):
        inline = validated(_InlineCage, data)
    return Cage.checked(inline.vertices, inline.faces, inline.up)
