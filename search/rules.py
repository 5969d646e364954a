"""Rules that winners must obey, such as "convexity<0.7". They are parsed, never run as code."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from ..forms.errors import VenustasError
from ..forms.geometry.cage import Cage
from ..forms.measures import MEASURES, measure_all
from ..forms.recipes.recipe import Recipe
from ..forms.solid import PhysicalMeasures, estimated_measures
from ..forms.solid.options import MILLIMETRES
from ..models.arrays import Floats
from ..models.head import Assessment
from .drawing import Batch

_VOLUMES = {"": 1.0, "l": 1.0, "ml": 0.001}
PHYSICAL = {
    "width": MILLIMETRES,
    "height": MILLIMETRES,
    "volume": _VOLUMES,
    "neck": MILLIMETRES,
    "overhang": {"": 1.0, "%": 0.01},
}
_ANY_SIZE = 200.0  # mm, for overhang, which is a share and so hardly depends on the size
_SHARES = ("white_space", "global_symmetry", "largest_segment", "convexity", "overhang")
_SIGNED = ("local_symmetry", "gradient_symmetry", "order_over_complexity")
_RULE = re.compile(
    r"([a-z_ -]+?)\s*([<>]=?)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z%]*)"
)

_MARGIN = 0.1  # library standard deviations, since a draft measures a little unlike the picture
_PENALTY = 10.0  # log odds for each standard deviation beyond a bound


@dataclass(frozen=True)
class Rule:
    text: str
    name: str
    sign: int  # 1 for a lower bound, -1 for an upper one
    bound: float  # in millimetres or litres where it is physical
    spread: float = 1.0  # of this measure in the library


def parse_rules(texts: Iterable[str], size: float | None) -> list[Rule]:
    """Parse rules, and refuse those that no form could obey."""
    rules = [_parsed(text) for text in texts]
    for name in {rule.name for rule in rules}:
        least, most = -np.inf if name in _SIGNED else 0.0, 1.0 if name in _SHARES else np.inf
        if name in PHYSICAL and name not in _SHARES:
            if size is None:
                raise VenustasError(f"a rule on {name} needs the piece's size, as in --size 200mm")
            most = size**3 / 1e6 if name == "volume" else size
        mine = [rule for rule in rules if rule.name == name]
        low = max([least, *(rule.bound for rule in mine if rule.sign > 0)])
        high = min([most, *(rule.bound for rule in mine if rule.sign < 0)])
        if name == "overhang" and (vague := [rule for rule in mine if rule.bound > 1]):
            raise VenustasError(f"overhang is a share; write {vague[0].text}% if that is meant")
        if low >= high:
            raise VenustasError(
                f"no form can obey {' and '.join(rule.text for rule in mine)}: "
                f"{name} lies between {least:g} and {most:g}"
            )
    return rules


def size_for(texts: Iterable[str], size: float | None, cage: Cage) -> float | None:
    """The size at which physical rules hold: the one given, or else an element's own."""
    names = {_parsed(text).name for text in texts} & PHYSICAL.keys()
    if size is None and names and cage.element:
        return cage.element.size
    return size or (_ANY_SIZE if names == {"overhang"} else None)


def _parsed(text: str) -> Rule:
    match = _RULE.fullmatch(text.strip().lower()) if len(text) < 100 else None
    if match is None:
        raise VenustasError(f'cannot read the rule {text!r:.60}; write it like "convexity<0.7"')
    name, known = re.sub("[ -]", "_", match[1]), [*MEASURES, *PHYSICAL]
    if name not in known:
        choices = get_close_matches(name, known) or known
        raise VenustasError(f"unknown measure {name!r} in a rule; try {', '.join(choices)}")
    units = PHYSICAL.get(name, {"": 1.0})
    if match[4] not in units:
        raise VenustasError(
            f"{name} takes {' or '.join(filter(None, units)) or 'no unit'}, not {match[4]!r}"
        )
    sign, slack = 1 if ">" in match[2] else -1, 1e-9 * ("=" in match[2])
    return Rule(
        " ".join(text.split()), name, sign, float(match[3]) * units[match[4]] - sign * slack
    )


@dataclass(frozen=True)
class Rules:
    """The objective's term for rules. `size` is the longest side in millimetres."""

    rules: tuple[Rule, ...]
    size: float | None = None

    @property
    def are_physical(self) -> bool:
        return any(rule.name in PHYSICAL for rule in self.rules)

    def allow(self, solid: PhysicalMeasures) -> bool:
        """Whether a solid with these measures obeys the physical rules."""
        values = _named(solid)
        return all(r.sign * (values[r.name] - r.bound) > 0 for r in self.rules if r.name in values)

    def scaled_to(self, recipes: Sequence[Recipe], pictures: NDArray[np.uint8]) -> "Rules":
        """The same rules, knowing how much each measure varies among these forms."""
        spreads = self.measured(recipes, pictures).std(axis=0) + 1e-3
        pairs = zip(self.rules, spreads.tolist(), strict=True)
        return replace(self, rules=tuple(replace(rule, spread=spread) for rule, spread in pairs))

    def measured(self, recipes: Sequence[Recipe], pictures: NDArray[np.uint8]) -> Floats:
        """(forms, rules) values of each rule's measure. Physical ones are quick estimates."""
        values = measure_all(pictures, {rule.name for rule in self.rules} - set(PHYSICAL))
        if self.size is not None and self.are_physical:
            solids = [_named(estimated_measures(recipe, self.size)) for recipe in recipes]
            values |= {name: np.array([one[name] for one in solids]) for name in solids[0]}
        return np.column_stack([values[rule.name] for rule in self.rules])

    def __call__(self, batch: Batch, judged: Assessment) -> tuple[Floats, NDArray[np.bool_]]:
        sign, bound, spread = np.array([(r.sign, r.bound, r.spread) for r in self.rules]).T
        room = sign * (self.measured(batch.recipes, batch.pictures) - bound) / spread
        obeys = (room > 0).all(axis=1)
        return _PENALTY * (np.minimum(room - _MARGIN, 0).sum(axis=1) - ~obeys), obeys


def _named(solid: PhysicalMeasures) -> dict[str, float]:
    """By the names and in the units of rules."""
    return {
        "width": max(solid.width_mm, solid.depth_mm),
        "height": solid.height_mm,
        "volume": solid.volume_mm3 / 1e6,
        "neck": solid.thinnest_neck_mm,
        "overhang": solid.overhang,
    }
