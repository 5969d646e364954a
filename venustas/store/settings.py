"""study.toml: the settings and ranges that people edit. See docs/formats.md."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, create_model

from ..forms.errors import VenustasError, blaming
from ..forms.geometry.boundary import Boundary
from ..forms.geometry.builtin import CAGE_NAMES
from ..forms.geometry.cage import Axis
from ..forms.io.schema import Schema, validated
from ..forms.io.textfile import check_format, parse_json, read_text
from ..forms.recipes.controls import CONTROL_NAMES, CONTROLS, ORNAMENTS, ornament_of
from ..forms.recipes.dials import Dials
from ..forms.recipes.ornament import control_named, spelt
from ..forms.recipes.recipe import MAX_FILE_BYTES, Weight, cage_from_json
from ..forms.recipes.space import Space
from ..forms.recipes.weights import AFTER_FIRST_LEVEL, MAX_LEVELS, MAX_SETS, NAMES
from ..forms.rendering.view import SHADING, Renderer, View
from .files import write_file
from .settingsfile import FILE_NAME, FORMAT, MAX_BYTES, read_settings

CAGE_FILE = "cage.json"


def _rising(bounds: list[float]) -> list[float]:
    if len(bounds) != 2 or bounds[0] > bounds[1]:
        raise ValueError("a range is [low, high], or one number for a fixed weight")
    return bounds


_Range = Annotated[
    list[Weight],
    BeforeValidator(lambda value: value if isinstance(value, list) else [value, value]),
    AfterValidator(_rising),
]
_RANGE_FIELDS: dict[str, Any] = dict.fromkeys(NAMES, (_Range, [0.0, 0.0]))
_Level: Any = create_model("Level", __base__=Schema, **_RANGE_FIELDS)
_Side = Annotated[int, Field(ge=128, le=2048, multiple_of=8)]


class _View(Schema):
    azimuth: float
    elevation: float
    width: _Side
    height: _Side


class _SettingsFile(Schema):
    format: Literal[1, 2]
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    renderer: Renderer = "numba"
    cage: str | None = None
    boundary: Annotated[Boundary, Field(strict=False)] = Boundary.FREE
    axis: Axis | None = None
    sets: Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(max_length=MAX_SETS)] = Field(
        default=[0.0]
    )
    view: _View
    level: Annotated[list[_Level], Field(max_length=MAX_LEVELS)] = Field(default=[])
    ornament: dict[str, Any] = Field(default={})
    absent: dict[str, Annotated[float, Field(ge=0, lt=1)]] = Field(default={})


@dataclass(frozen=True)
class Settings:
    """`space` is None in a study of the user's own pictures."""

    space: Space | None
    view: View
    renderer: Renderer = "numba"
    seed: int = 0

    @classmethod
    def load(cls, folder: Path) -> "Settings":
        data = read_settings(folder)
        with blaming(folder / FILE_NAME):
            check_format(data, FORMAT)
            file = validated(_SettingsFile, data)
            space = _space(file, folder)
        return cls(space, View(**file.view.model_dump(), shading=SHADING), file.renderer, file.seed)

    def save(self, folder: Path) -> None:
        write_file(folder / FILE_NAME, self.to_text())
        if self.space is not None and self.space.cage.name is None:
            write_file(folder / CAGE_FILE, json.dumps(self.space.cage.to_json()))

    def required_space(self) -> Space:
        if self.space is None:
            raise VenustasError(
                "this study holds your own pictures, which have no weights to vary and no mesh; "
                "carry its taste to forms with `venustas init NEW --taste-from STUDY`"
            )
        return self.space

    def lasting(self) -> dict[str, Any]:
        """What makes pictures alike, and so cannot change once a study has one."""
        facts: dict[str, Any] = {f"view.{name}": value for name, value in asdict(self.view).items()}
        facts["cage"] = self.space and self.space.cage.key
        if self.space is not None:
            facts["boundary"], facts["axis"] = self.space.boundary.value, self.space.axis
            facts["sets"] = list(self.space.stops)
            facts["the number of levels"] = self.space.low.shape[1]
        return facts

    def check_lasting(self, folder: Path, kept: dict[str, Any]) -> None:
        """Refuse any change from what `lasting` gave when the study's pictures were made."""
        facts = self.lasting()
        for name, before in kept.items():
            if (now := facts.get(name)) == before:
                continue
            if name == "cage":  # the key of the user's own is a hash of its file's content
                before, now = (k if k in (None, *CAGE_NAMES) else CAGE_FILE for k in (before, now))
            fault = (
                f"{folder / CAGE_FILE} has been edited since this study's pictures were made"
                if before == now
                else f"{folder / FILE_NAME}: {name} was {before!r} when this study's pictures "
                f"were made and is now {now!r}"
            )
            raise VenustasError(f"{fault}; change it back, or start a new study")

    def to_text(self) -> str:
        space, view = self.space, self.view
        is_plain = space is None or not (space.dials.has_ornament or space.cage.has_tags)
        lines = [f"format = {1 if is_plain else FORMAT}", f"seed = {self.seed}"]
        if space is not None:
            lines += [
                f'renderer = "{self.renderer}"  # "numba" or "pyrender"',
                "",
                "# These, the view and the number of levels can change until the study has a form.",
                f'cage = "{space.cage.name or CAGE_FILE}"',
                f'boundary = "{space.boundary}"  # "free", "corners" or "fixed"',
            ]
        if space is not None and space.axis is not None:
            lines += [f'axis = "{space.axis}"', f"sets = {list(space.stops)}  # positions along it"]
        lines += ["", "[view]"]
        lines += [f"{name} = {getattr(view, name)}" for name in _View.model_fields]
        if space is not None:
            lines += [
                "",
                "# A range is [low, high]. One number fixes a weight, and a missing one is 0.",
            ]
            lines += ["# Ranges can change at any time: stored forms keep their own weights."]
            for level, bounds in enumerate(np.stack([space.low[0], space.high[0]], -1).tolist(), 1):
                lines += ["", f"[[level]]  # {level}"]
                lines += [
                    f"{name} = {json.dumps(pair if pair[0] < pair[1] else pair[0])}"
                    for name, pair in zip(NAMES, bounds, strict=True)
                    if any(pair)
                ]
        if space is not None and space.dials.has_ornament:
            lines += _ornament_lines(space.dials)
        return "\n".join(lines) + "\n"


def _ornament_lines(dials: Dials) -> list[str]:
    """All sets share the ranges, so the first set's stand for them."""
    lows, highs, absent = (
        dict(zip(CONTROL_NAMES, rows[0].tolist(), strict=True))
        for rows in (dials.low, dials.high, dials.absent)
    )
    used = [one for one in CONTROLS if lows[one.switch] or highs[one.switch]]
    lines = [
        "",
        "# Ranges likewise. One that is missing or 0 is off. See docs/ornament.md.",
        "[ornament]",
    ]
    for one in used:
        ends = _spelt_range(one.name, (lows[one.name], highs[one.name]))
        note = f"  # {ORNAMENTS[ornament_of(one.name)].lower()}" if one.name == one.switch else ""
        lines.append(f"{one.name} = {json.dumps(ends)}{note}")
    lines += [
        "",
        "# The share of random forms that lack each, if its range includes 0.",
        "[absent]",
    ]
    return lines + [f"{one.name} = {absent[one.name]}" for one in used if absent[one.name]]


def _spelt_range(name: str, bounds: tuple[float, float]) -> object:
    low, high = (spelt(control_named(name), end) for end in bounds)
    return low if low == high else [low, high]


def narrow_ranges(
    folder: Path, ranges: Mapping[tuple[int | None, str], tuple[float, float]]
) -> None:
    """Write ranges by level (None for ornament) and name, keeping the user's comments."""
    import tomlkit

    document: Any = tomlkit.parse(read_text(folder / FILE_NAME, MAX_BYTES))
    for (level, weight), bounds in ranges.items():
        if level is None:
            document["ornament"][weight] = _spelt_range(weight, bounds)
        else:
            document["level"][level - 1][weight] = list(bounds)
    write_file(folder / FILE_NAME, tomlkit.dumps(document))


def _space(file: _SettingsFile, folder: Path) -> Space | None:
    cage: Any = file.cage
    if cage is None:
        if needless := file.model_fields_set & {
            "boundary",
            "axis",
            "sets",
            "level",
            "ornament",
            "absent",
        }:
            raise VenustasError(f"{min(needless)} needs a cage, but the key 'cage' is missing")
        return None
    if cage == CAGE_FILE:
        text = read_text(folder / CAGE_FILE, MAX_FILE_BYTES)
        with blaming(CAGE_FILE):
            cage = parse_json(text)
    if not file.level:
        raise VenustasError("there is no [[level]] table; give one for each level")
    if not file.sets or (file.axis is None) != (len(file.sets) == 1):
        raise VenustasError("give both an axis and two or more sets, or neither")
    bounds = np.array([[[getattr(level, name) for name in NAMES] for level in file.level]])
    bounds[:, 0, [NAMES.index(name) for name in AFTER_FIRST_LEVEL]] = 0
    low, high = np.moveaxis(np.repeat(bounds, len(file.sets), axis=0), -1, 0)
    with blaming("ornament"):
        dials = Dials.named(len(file.sets), file.ornament, file.absent)
    if (low == high).all() and not len(dials.table):
        raise VenustasError("every weight is fixed; give some a range, such as [-0.5, 0.5]")
    stops = (0.0,) if file.axis is None else tuple(file.sets)
    return Space(cage_from_json(cage), low, high, file.boundary, file.axis, stops, dials)
