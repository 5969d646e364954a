"""The warnings in a solid's report, in words for whoever makes it. Lengths are in mm."""

from collections.abc import Iterator, Sequence

import numpy as np

from .holes import Sleeve
from .necks import Neck
from .solid import Piece
from .struts import Joining

_LISTED_NECKS = 5
_NOTICEABLE = 3  # minimum walls: shorter additions, and losses under a cube of this, go unsaid


def about_necks(weak: Sequence[Neck], *, is_shell: bool) -> Iterator[str]:
    for neck in weak[:_LISTED_NECKS]:
        kind = f"a neck of {_rounded(neck.thickness)} mm"
        remedy = "ask for a thicker shell" if is_shell else "raise min-wall"
        if neck.bore:
            kind = (
                f"a hollow neck, {_rounded(neck.diameter)} mm across with a wall of "
                f"{_rounded(neck.thickness)} mm,"
            )
            remedy = "ask for thicker walls"
        yield (
            f"{kind} near {_place(neck.place)} carries about {_volume(neck.load)} and may snap, "
            f"as may its symmetric copies; {remedy}"
        )
    if (unlisted := len(weak) - _LISTED_NECKS) > 0:
        yield f"{unlisted} more neck{'s' * (unlisted > 1)} may snap too"


def about_thin_wall(thickness: float, place: Sequence[float], wall: float) -> str:
    return (
        f"the wall near {_place(place)} is only {_rounded(thickness)} mm thick, which is under "
        f"the minimum of {wall:.3g} mm"
    )


def about_openwork(wall: float) -> str:
    return (
        f"openwork makes this a pierced shell, about {wall:.3g} mm thick; raise min-wall for a "
        "stronger one, or set its wall with --shell"
    )


def about_caps(caps: int) -> str:
    openings = "opening was" if caps == 1 else f"{caps} openings were"
    return f"the cage's {openings} closed; for a vessel with open rims, use --shell 2mm"


def about_no_cavity(hollow: float) -> str:
    return f"nothing is thick enough to hollow behind {hollow:g} mm walls"


def about_core(sleeve: Sleeve | None, core: float) -> Iterator[str]:
    if sleeve is None:
        yield "the core passes through no material, so a rod there would hold nothing"
        return
    if sleeve.shown > _NOTICEABLE * sleeve.thickness:
        yield (
            f"the core would break through the side or come too near it over {sleeve.shown:.0f} mm "
            f"of the height, so a sleeve was added: a tube {core + 2 * sleeve.thickness:.1f} mm "
            f"across with a wall of {_rounded(sleeve.thickness)} mm, which shows there; "
            "a smaller core shows less"
        )


def about_lost_height(lost: float, wall: float) -> Iterator[str]:
    if lost > wall:
        yield (
            "the holes take off tips that are thinner than they are, which makes the object "
            f"{_rounded(lost)} mm lower"
        )


def about_joining(joinings: Sequence[Joining], wall: float) -> Iterator[str]:
    if any(joining.has_struts for joining in joinings):
        yield f"struts of {wall:.3g} mm hold parts that would be loose"
    if (lost := sum(joining.lost for joining in joinings)) > (_NOTICEABLE * wall) ** 3:
        yield f"{_volume(lost)} of loose crumbs were left out"


def about_pieces(pieces: Sequence[Piece], bare_joints: int, is_pinned: bool) -> Iterator[str]:
    if (bodies := sum(piece.bodies for piece in pieces)) > len(pieces):
        yield f"the cuts leave {bodies} bodies to glue, in {len(pieces)} pieces"
    if bare_joints:
        joints = "1 joint is" if bare_joints == 1 else f"{bare_joints} joints are"
        yield f"{joints} too thin for a pin, and must be lined up by eye"
    if is_pinned and not pieces:
        yield "it fits the bed in one piece, so it has no pins"


def about_parts(by_eye: int) -> Iterator[str]:
    if by_eye:
        parts = "1 part sits" if by_eye == 1 else f"{by_eye} parts sit"
        yield (
            f"{parts} over all that lies below with no dowel, and must be placed by the arrow and "
            "by eye; there is room for pins with a min-wall or a shell of about 5 mm"
        )


def about_speck(size: float) -> str:
    return f"it is only {_rounded(size)} mm large, since it was given no size; add --size 200mm"


def _place(point: Sequence[float]) -> str:
    return f"({', '.join(f'{coordinate:z.0f}' for coordinate in point)})"


def _volume(mm3: float) -> str:
    return f"{_rounded(mm3)} mm³" if mm3 < 1000 else f"{_rounded(mm3 / 1000)} cm³"


def _rounded(value: float) -> str:
    """To two significant digits, with no exponent."""
    return np.format_float_positional(value, 2, fractional=False, trim="-")
