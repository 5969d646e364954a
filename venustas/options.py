"""Options that several entry points share, and their checks."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, TypedDict

from .forms.errors import VenustasError

if TYPE_CHECKING:
    from .forms.recipes.recipe import Recipe

DEFAULT_COUNT = 1000
FEWEST_FORMS = 4  # that a judge can be trained on
PathName = str | PathLike[str]


class SearchOptions(TypedDict, total=False):
    """The options of `venustas optimize`; `start` is its `--from`."""

    time: str | float | None  # "8h", or seconds
    until: str | None
    evaluations: int | None
    judge: int | None
    start: "PathName | Recipe | None"
    hold: Sequence[str] | None
    require: Sequence[str] | None
    size: str | None
    like: PathName | None
    like_share: float | None
    seed: int | None
    climbs: int | None
    workers: int | None
    scheduler: str | None


def choice(name: str, value: Any, allowed: Any) -> Any:
    """`value`, if it is None or among `allowed`."""
    if value is not None and value not in allowed:
        raise VenustasError(f"{name} must be one of {', '.join(allowed)}, not {value!r}")
    return value


def checked_seed(seed: int | None) -> int | None:
    if seed is not None and not 0 <= seed < 2**63:
        raise VenustasError(f"a seed is a whole number from 0 to 2^63 - 1, not {seed}")
    return seed
