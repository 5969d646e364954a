"""The motifs of relief, each drawn as heights over one quad of an earlier level.

    (0, 0) V ---- x ----> A        V is the corner that the level made from a vertex, and C the one
           |              |        that it made from a face. Neighbouring quads are mirror images
           y              |        of each other, so any drawing continues across their edges.
           v              |
           B ------------ C (1, 1)

Heights are in units of the quad's own size. A running motif is laid with y along the quad's longer
side. The others must be their own mirror images about the diagonal V-C, or a form would lose its
symmetry. Stored recipes rest on these drawings, so they never change.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Heights = NDArray[np.floating[Any]]


class Motif(NamedTuple):
    draw: Callable[[Heights, Heights, int, float], Heights]  # from x, y, the count and the width
    is_running: bool = False


def _wave(t: Heights) -> Heights:
    """0 at whole numbers and 1 midway between them."""
    return np.asarray(2 * np.abs(t - np.rint(t)))


def _ramp(t: Any, start: float, end: float) -> Heights:
    """0 up to `start` and 1 from `end`, with no kink between."""
    share = np.clip((t - start) / (end - start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def _dome(t: Any) -> Heights:
    """A half circle over -1 to 1, and 0 beyond."""
    return np.asarray(np.sqrt(np.maximum(1 - t * t, 0)))


def _roll(t: Any) -> Heights:
    """As `_dome`, but it meets the ground at a slope that a mesh can hold."""
    return np.asarray((np.sqrt(np.maximum(1 - 0.91 * t * t, 0.09)) - 0.3) / 0.7)


def _around_corners(x: Heights, y: Heights) -> tuple[Heights, Heights, Heights]:
    """About the nearer of V and C: the radius, the share of the quarter turn, and the way out.

    The way out is the radius near the corner, and 1 all along the diagonal where the two meet.
    """
    is_far = x + y > 1
    x, y = np.where(is_far, 1 - y, x), np.where(is_far, 1 - x, y)
    radius, diamond = np.hypot(x, y), x + y
    return radius, np.arctan2(y, x) / (np.pi / 2), radius + (diamond - radius) * diamond**2


def _flutes(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Hollows between sharp arrises, which thin into blades as the width falls."""
    return (0.85 - 0.4 * width) * ((1 - _wave(x * count)) ** (4 - 2 * width) - 0.25) / count


def _reeds(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Round rolls side by side; slender ones have a fillet between them."""
    t = _wave(x * count)
    broad = 0.6 + 0.4 * width
    fillet = 0.55 * (1 - width) * np.maximum(1 - t / 0.3, 0)
    return 0.5 * (np.maximum(_roll((1 - t) / broad), fillet) - 0.5) / count


def _beads(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """A string of beads down the middle, between two fillets."""
    across, broad = np.abs(2 * x - 1), 0.5 + 0.3 * width
    bead = _roll(np.hypot(across / broad, 0.95 * (1 - _wave(y * count))))
    return 0.36 * np.maximum(bead, 0.7 * np.maximum(1 - (1 - across) / 0.25, 0)) - 0.1


def _ribs(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """A sharp rib along each edge, arched between the corners, with lesser ribs beside it."""

    def cluster(across: Heights, along: Heights) -> Heights:
        way = _wave(across) / (0.4 + 0.5 * width)
        lesser = np.abs(1 - _wave(way * (count - 0.5))) ** 2.2 * (way < 1)
        arch = 0.55 + 0.45 * np.sin(np.pi * along)
        return (0.09 * np.maximum(1 - way, 0) ** 2 + 0.16 * lesser * (1 - 0.6 * way) / count**0.8) * arch

    return np.maximum(cluster(x, y), cluster(y, x))


def _coffers(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Steps down from a frame, and a boss in the middle."""
    inward = np.minimum(_wave(x), _wave(y))
    frame, floor = 0.06 + 0.16 * width, 0.7
    steps = sum(_ramp(inward - edge, 0, 0.05) for edge in np.linspace(frame, floor, count + 1)[:-1])
    boss = _roll(np.hypot(x - 0.5, y - 0.5) / 0.14)
    return np.asarray(0.06 - 0.15 * steps / count**0.8 + 0.12 * boss)


def _ripples(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Rings that spread from a boss at V and at C."""
    t = _wave(_around_corners(x, y)[2] * (count + 1))
    return 0.36 * (width * _roll(t) + (1 - width) * (1 - t) ** 2 - 0.4) / (count + 1)


def _fans(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Ribs that spring from a boss, as in a fan vault, with lesser ribs between them further out."""
    radius, turn, out = _around_corners(x, y)
    t = _wave(turn * count)
    ribs = (1 - t) ** (3 - 1.5 * width) + 0.45 * t**4 * _ramp(radius, 0.25, 0.5)
    spread = radius * _ramp(radius, 0.05, 0.25) * _ramp(out, 1.0, 0.7)
    return 0.5 / count * (ribs - 0.2) * spread + 0.09 * _roll(radius / 0.11)


def _rosettes(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Round petals about a boss, and a shorter row upon them."""
    radius, turn, out = _around_corners(x, y)
    heights = 0.13 * _roll(radius / 0.12)
    for row, (length, base) in enumerate(((0.98, 0.0), (0.5, 0.06))):
        t = _wave(turn * count + row / 2)
        along = out / length
        tip = np.maximum(along - 0.6, 0) / 0.4
        petal = _roll(np.hypot(t / (0.8 + 0.25 * width), tip))
        lift = base * np.minimum(3 * petal, 1) + (0.015 + 0.42 * radius / count) * petal
        heights = np.maximum(heights, lift * _ramp(radius, 0.08, 0.2))
    return heights


def _blossoms(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Two rows of cupped, pointed petals about a boss."""
    radius, turn, out = _around_corners(x, y)
    heights = 0.1 * _roll(radius / 0.11)
    for row, (length, lift) in enumerate(((0.9, 0.12), (0.52, 0.14))):
        t = _wave(turn * count + row / 2)
        edge = length * (1 - 0.36 * t ** (1.2 + 1.3 * width))
        cup = np.where(out < edge, (out / edge) ** 4, np.maximum(1 - (out - edge) / 0.1, 0) ** 2)
        heights = np.maximum(heights, lift * cup * (1 - 0.3 * t))
    return heights


DRAWINGS = {
    "flutes": Motif(_flutes, is_running=True),
    "reeds": Motif(_reeds, is_running=True),
    "beads": Motif(_beads, is_running=True),
    "ribs": Motif(_ribs),
    "coffers": Motif(_coffers),
    "ripples": Motif(_ripples),
    "fans": Motif(_fans),
    "rosettes": Motif(_rosettes),
    "blossoms": Motif(_blossoms),
}
