"""What a photo shows."""

from dataclasses import dataclass
from math import isfinite

from ..errors import VenustasError

MAX_FORMS, MAX_TILES, MAX_SAMPLES = 36, 40, 4096


@dataclass(frozen=True, kw_only=True)
class Staging:
    material: str = "plaster"
    background: str | None = None  # light, dark or transparent; by default, the material's own
    has_figure: bool = False
    height: float | None = None  # of each form, in mm; an element has its own
    is_close_up: bool = False
    tiles: tuple[int, int] | None = None  # across and up
    is_lit: bool = False
    turn: float = 0.0  # degrees, counter-clockwise from above
    samples: int = 4

    def __post_init__(self) -> None:
        if not 1 <= self.samples <= MAX_SAMPLES:
            raise VenustasError(f"samples must be from 1 to {MAX_SAMPLES:,}, not {self.samples}")
        if not isfinite(self.turn):
            raise VenustasError(f"turn must be a number of degrees, not {self.turn}")
        if self.tiles and not all(1 <= count <= MAX_TILES for count in self.tiles):
            raise VenustasError(f"a wall has 1 to {MAX_TILES} tiles each way")
        if self.has_figure and self.is_close_up:
            raise VenustasError("a close-up has no room for a figure; leave one of the two out")
        if self.is_lit and self.background == "transparent":
            raise VenustasError("a lamp needs a room to light; leave the background out")
