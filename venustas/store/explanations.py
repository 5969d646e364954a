"""What `explain` found about a judge, kept in the study's cache/ folder."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..forms.errors import VenustasError
from .documents import Document
from .files import write_file
from .judges import Taste


@dataclass(frozen=True)
class MeasureEffect:
    """In log odds for one standard deviation. A curved one favours the middle or the ends."""

    measure: str
    curved: bool
    effect: float
    interval: tuple[float, float]
    # For a named measure: voted forms with the least, a middle amount and the most of it.
    examples: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class MeasureFindings:
    votes: int = 0  # 0 where there are too few to say anything
    simulated: bool = False
    named: tuple[MeasureEffect, ...] = ()  # those that the votes support, strongest first
    others: tuple[MeasureEffect, ...] = ()
    constant: tuple[str, ...] = ()  # measures that do not vary in this view
    r2: float | None = None
    held_out_r2: float | None = None


@dataclass(frozen=True)
class LevelEffect:
    level: int  # from 1
    effect: float  # the root mean square change of score when it is drawn anew


@dataclass(frozen=True)
class OrnamentEffect:
    ornament: str
    effect: float  # likewise, when all its controls are drawn anew


@dataclass(frozen=True)
class WeightEffect:
    level: int | None  # None for a control of ornament
    weight: str
    effect: float
    zone: str | None = None


@dataclass(frozen=True)
class RangeChange:
    level: int | None
    weight: str
    range: tuple[float, float]
    narrower: tuple[float, float]
    zone: str | None = None


@dataclass(frozen=True)
class Explanation:
    judge: int
    taste: Taste
    measures: MeasureFindings
    levels: tuple[LevelEffect, ...] = ()
    weights: tuple[WeightEffect, ...] = ()  # strongest first
    ranges: tuple[RangeChange, ...] = ()
    ornaments: tuple[OrnamentEffect, ...] = ()


@dataclass(frozen=True)
class KeptExplanation:
    mark: str  # of the votes, library and ranges that it was worked out from
    found: Explanation


_DOCUMENT = Document("an explanation", KeptExplanation, 1)


def kept_explanation(study: Path, judge: int) -> KeptExplanation | None:
    with suppress(OSError, UnicodeDecodeError, VenustasError):
        return _DOCUMENT.load(_path(study, judge).read_text("utf-8"))
    return None


def keep_explanation(study: Path, kept: KeptExplanation) -> None:
    with suppress(OSError):
        write_file(_path(study, kept.found.judge), _DOCUMENT.dump(kept))


def drop_explanation(study: Path, judge: int) -> None:
    _path(study, judge).unlink(missing_ok=True)


def _path(study: Path, judge: int) -> Path:
    return study / "cache" / f"explanation-{judge}.json"
