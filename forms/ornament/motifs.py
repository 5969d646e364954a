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
from typing import Any, Literal, NamedTuple

import numpy as np

Heights = Any  # arrays of float32, which broadcast against each other


class Motif(NamedTuple):
    draw: Callable[[Heights, Heights, int, float], Heights]  # from x, y, the count and the width
    layout: Literal["running", "strung", "centred"] = "centred"
    # Where the stretch is above this, its lines run with a finer motif's, so both can stand.
    shares_above: float = 1.2


def _wave(t: Heights) -> Heights:
    """0 at whole numbers and 1 midway between them."""
    return 2 * np.abs(t - np.rint(t))


def _ramp(t: Any, start: float, end: float) -> Heights:
    """0 up to `start` and 1 from `end`, with no kink between."""
    share = np.clip((t - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def _dome(t: Any) -> Heights:
    """A half circle over -1 to 1, and 0 beyond."""
    return np.sqrt(np.maximum(1 - t * t, 0))


def _roll(t: Any) -> Heights:
    """As `_dome`, but it meets the ground at a slope that a mesh can hold."""
    return (np.sqrt(np.maximum(1 - 0.91 * t * t, 0.09)) - 0.3) / 0.7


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
    arris = (1 - _wave(x * count)) ** (4 - 2 * width) * np.where(x * count < 0.5, 1.7, 1)
    return (0.85 - 0.4 * width) * (arris - 0.25) / count


def _reeds(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Round rolls side by side; slender ones have a fillet between them."""
    t = _wave(x * count)
    broad = 0.6 + 0.4 * width
    fillet = 0.55 * (1 - width) * np.maximum(1 - t / 0.3, 0)
    return 0.5 * (np.maximum(_roll((1 - t) / broad), fillet) - 0.5) / count


def _beads(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """A string of beads between two fillets. Here x, and the heights, are in beads' diameters."""
    along, size = _wave(y * count), 0.8 + 0.25 * width
    bead = 0.52 * _roll(np.hypot(2 * x, along) / size)
    fillet = 0.3 * np.maximum(1 - np.abs(x - 0.85) / 0.35, 0)
    # The string that crosses this one at V supplies the other half of the bead there.
    return np.maximum(bead * np.where(y * count < 0.5, 0.6, 1), fillet * _ramp(y * count, 0.3, 1.2))


def _ribs(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """A sharp rib along each edge, arched between the corners, with lesser ribs beside it."""
    u, v = _wave(x), _wave(y)
    inward = u * v / np.sqrt(u * u + v * v - (u * v) ** 2 + 1e-12)  # in rings with rounded corners
    way = np.minimum(inward / (0.5 + 0.4 * width), 1)
    lesser = (1 - _wave(way * (count - 0.5))) ** 2.2
    arch = 0.6 + 0.4 * np.sin(np.pi / 2 * np.maximum(u, v))
    return np.asarray(
        (0.12 * (1 - way) ** 2 + 0.32 * lesser * (1 - 0.5 * way) / count) * arch - 0.05
    )


def _coffers(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Steps down from a frame, and a boss in the middle."""
    inward = np.minimum(_wave(x), _wave(y))
    frame, floor = 0.06 + 0.16 * width, 0.7
    steps = sum(_ramp(inward - edge, 0, 0.05) for edge in np.linspace(frame, floor, count + 1)[:-1])
    boss = _roll(np.hypot(x - 0.5, y - 0.5) / 0.14)
    return 0.06 - 0.15 * steps / count**0.8 + 0.12 * boss


def _ripples(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Rings that spread from a boss at V and at C."""
    rings = count + 2
    t = _wave(_around_corners(x, y)[2] * rings)
    return 0.3 * (_roll(t / (0.8 + 0.2 * width)) - 0.6) / rings


def _fans(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Ribs that spring from a boss, as in a fan vault, with lesser ones between them."""
    radius, turn, out = _around_corners(x, y)
    t = _wave(turn * count)
    ribs = (1 - t) ** (3 - 1.5 * width) + 0.45 * t**4 * _ramp(radius, 0.25, 0.5)
    spread = radius * _ramp(radius, 0.05, 0.25) * _ramp(out, 1.0, 0.7)
    return 0.5 / count * (ribs - 0.2) * spread + 0.09 * _roll(radius / 0.11)


def _rosettes(x: Heights, y: Heights, count: int, width: float) -> Heights:
    """Long petals about a boss, each folded along its midrib, with tips showing between them."""
    radius, turn, out = _around_corners(x, y)
    heights = 0.08 * _roll(radius / 0.11)
    for row, (length, lift) in enumerate(((0.8, 1.0), (1.0, 0.5))):
        along = np.minimum(out / length, 1)
        half_width = np.maximum((0.9 + 0.3 * width) * (1 - along**5), 1e-6)
        fold = np.maximum(1 - _wave(turn * count + row / 2) / half_width, 0) ** (1.2 - 0.5 * width)
        crest = lift * (0.02 + 0.55 * radius / count) * (1 - along**5) ** 0.7
        heights = np.maximum(heights, crest * fold * _ramp(radius, 0.08, 0.2))
    return heights - 0.02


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
    "flutes": Motif(_flutes, "running"),
    "reeds": Motif(_reeds, "running"),
    "beads": Motif(_beads, "strung"),
    "ribs": Motif(_ribs, shares_above=0.35),
    "coffers": Motif(_coffers, shares_above=0.5),
    "ripples": Motif(_ripples),
    "fans": Motif(_fans, shares_above=0.7),
    "rosettes": Motif(_rosettes, shares_above=0.75),
    "blossoms": Motif(_blossoms),
}
