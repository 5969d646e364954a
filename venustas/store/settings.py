"""study.toml: the settings and ranges that people edit. See docs/formats.md."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, create_model

from ..forms.errors import VenustasError, blaming
from ..forms.geometry.boundary import Boundary
from ..forms.geometry.builtin import CAGE_NAMES
from ..forms.geometry.cage import Axis, Cage
from ..forms.io.schema import Schema, validated
from ..forms.io.textfile import check_format, parse_json, read_text
from ..forms.recipes.controls import CONTROL_NAMES, CONTROLS, ORNAMENTS, ornament_of
from ..forms.recipes.dials import Dials
from ..forms.recipes.ornament import control_named, spelt
from ..forms.recipes.recipe import MAX_FILE_BYTES, Weight, cage_from_json, format_for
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


class _Ranges(Schema):
    level: Annotated[list[_Level], Field(max_length=MAX_LEVELS)] = Field(default=[])
    ornament: dict[str, Any] = Field(default={})
    absent: dict[str, Annotated[float, Field(ge=0, lt=1)]] = Field(default={})


class _SettingsFile(_Ranges):
    format: Literal[1, 2, 3]
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    renderer: Renderer = "numba"
    cage: str | None = None
    boundary: Annotated[Boundary, Field(strict=False)] = Boundary.FREE
    axis: Axis | None = None
    sets: Annotated[list[Annotated[float, Field(ge=0, le=1)]], Field(max_length=MAX_SETS)] = Field(
        default=[0.0]
    )
    view: _View
    zone: dict[str, _Ranges] = Field(default={})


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
        if self.space is not None and not isinstance(data := self.space.cage.to_json(), str):
            indent = None if "vertices" in data else 1  # an element's sizes are for people to edit
            write_file(folder / CAGE_FILE, json.dumps(data, indent=indent))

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
        number = 1 if space is None else format_for(space.cage, space.dials.has_ornament)
        lines = [f"format = {number}", f"seed = {self.seed}"]
        if space is not None:
            name = space.cage.name if not space.cage.is_fitted else None
            lines += [
                f'renderer = "{self.renderer}"  # "numba" or "pyrender"',
                "",
                "# These, the view and the number of levels can change until the study has a form.",
                f'cage = "{name or CAGE_FILE}"',
            ]
        if space is not None and space.cage.element is None:
            lines += [f'boundary = "{space.boundary}"  # "free", "corners" or "fixed"']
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
            if space.zone_names:
                lines += ["# Each zone has its own. One that has none stays plain."]
            for number, zone in enumerate(space.zone_names or [None]):
                lines += _range_lines(space, number, zone)
        return "\n".join(lines) + "\n"


def _range_lines(space: Space, number: int, zone: str | None) -> list[str]:
    """One zone's ranges or, as all other sets share theirs, the first set's."""
    key = zone if zone and zone.isascii() else f'"{zone}"'
    lines, prefix = (["", f"[zone.{key}]"], f"zone.{key}.") if zone else ([], "")
    ends = np.stack([space.low[number], space.high[number]], -1)
    for level, bounds in enumerate(ends.tolist() if ends.any() or not zone else [], 1):
        lines += ["", f"[[{prefix}level]]  # {level}"]
        lines += [
            f"{name} = {json.dumps(pair if pair[0] < pair[1] else pair[0])}"
            for name, pair in zip(NAMES, bounds, strict=True)
            if any(pair)
        ]
    return lines + _ornament_lines(space.dials, number, prefix)


def _ornament_lines(dials: Dials, number: int, prefix: str) -> list[str]:
    lows, highs, absent = (
        dict(zip(CONTROL_NAMES, rows[number].tolist(), strict=True))
        for rows in (dials.low, dials.high, dials.absent)
    )
    used = [one for one in CONTROLS if lows[one.switch] or highs[one.switch]]
    if not used:
        return []
    lines = [
        "",
        "# Ranges likewise. One that is missing or 0 is off. See docs/ornament.md.",
        f"[{prefix}ornament]",
    ]
    for one in used:
        ends = _spelt_range(one.name, (lows[one.name], highs[one.name]))
        note = f"  # {ORNAMENTS[ornament_of(one.name)].lower()}" if one.name == one.switch else ""
        lines.append(f"{one.name} = {json.dumps(ends)}{note}")
    lines += [
        "",
        "# The share of random forms that lack each, if its range includes 0.",
        f"[{prefix}absent]",
    ]
    return lines + [f"{one.name} = {absent[one.name]}" for one in used if absent[one.name]]


def _spelt_range(name: str, bounds: tuple[float, float]) -> object:
    low, high = (spelt(control_named(name), end) for end in bounds)
    return low if low == high else [low, high]


def narrow_ranges(
    folder: Path, ranges: Mapping[tuple[int | None, str, str | None], tuple[float, float]]
) -> None:
    """Write ranges by level (None for ornament), name and zone, keeping the user's comments."""
    import tomlkit

    document: Any = tomlkit.parse(read_text(folder / FILE_NAME, MAX_BYTES))
    for (level, weight, zone), bounds in ranges.items():
        table = document if zone is None else document["zone"][zone]
        if level is None:
            table["ornament"][weight] = _spelt_range(weight, bounds)
        else:
            table["level"][level - 1][weight] = list(bounds)
    write_file(folder / FILE_NAME, tomlkit.dumps(document))


def write_settings(folder: Path, settings: Settings) -> None:
    """Change study.toml to say this, keeping the user's comments wherever their keys stay."""
    import tomlkit

    def merge(old: Any, new: Any) -> None:
        for key in [key for key in old if key not in new]:
            del old[key]
        for key, value in new.items():
            if key not in old:
                old[key] = value
            elif isinstance(value, dict):
                merge(old[key], value)
            elif key == "level" and len(old[key]) == len(value):
                for pair in zip(old[key], value, strict=True):
                    merge(*pair)
            elif old[key] != value:
                old[key] = value

    document, fresh = tomlkit.parse(read_text(folder / FILE_NAME, MAX_BYTES)), settings.to_text()
    _space(validated(_SettingsFile, wanted := tomllib.loads(fresh)), folder)  # or it would not open
    merge(document, wanted)
    text = tomlkit.dumps(document)
    # tomlkit can put a new table where it reads back as part of another.
    write_file(folder / FILE_NAME, text if tomllib.loads(text) == wanted else fresh)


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
            "zone",
        }:
            raise VenustasError(f"{min(needless)} needs a cage, but the key 'cage' is missing")
        return None
    if cage == CAGE_FILE:
        text = read_text(folder / CAGE_FILE, MAX_FILE_BYTES)
        with blaming(CAGE_FILE):
            cage = parse_json(text)
    cage = cage_from_json(cage)
    if not file.sets or (file.axis is None) != (len(file.sets) == 1):
        raise VenustasError("give both an axis and two or more sets, or neither")
    tables = _zone_tables(file, cage) if file.zone else {"": file}
    if not (levels := max(len(table.level) for table in tables.values())):
        raise VenustasError("there is no [[level]] table; give one for each level")
    bounds, each = np.zeros((len(tables), levels, len(NAMES), 2)), []
    for ends, (prefix, table) in zip(bounds, tables.items(), strict=True):
        for row, level in zip(ends, table.level, strict=False):
            row[:] = [getattr(level, name) for name in NAMES]
        with blaming(f"{prefix}ornament"):
            each.append(Dials.named(len(file.sets), table.ornament, table.absent))
    bounds[:, 0, [NAMES.index(name) for name in AFTER_FIRST_LEVEL]] = 0
    low, high = np.moveaxis(np.repeat(bounds, len(file.sets), axis=0), -1, 0)
    dials = Dials.stacked(each)
    if (low == high).all() and not len(dials.table):
        raise VenustasError("every weight is fixed; give some a range, such as [-0.5, 0.5]")
    stops = (0.0,) * len(low) if file.axis is None else tuple(file.sets)
    return Space(cage, low, high, file.boundary, file.axis, stops, dials)


def _zone_tables(file: _SettingsFile, cage: Cage) -> dict[str, _Ranges]:
    """In the cage's order, each under the start of its tables' names."""
    for name in sorted(file.model_fields_set & {"axis", *_Ranges.model_fields}):
        raise VenustasError(f"with [zone] tables, {name} has no place outside them; remove it")
    names = cage.zones.names if cage.zones else ()
    for name in sorted(file.zone.keys() - set(names)):
        have = ", ".join(names) or "none"
        raise VenustasError(f"the cage has no zone {name!r:.40}; it has {have}")
    return {f"zone.{name}.": file.zone.get(name, _Ranges()) for name in names}
