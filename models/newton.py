"""Damped Newton's method, which every model here is fitted with."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from .arrays import Floats

Curvature = TypeVar("Curvature")

_MAX_STEPS = 100
_SHORTEST_STEP = 1e-9


def maximise(
    objective: Callable[[Floats], float],
    derivatives: Callable[[Floats], tuple[Floats, Curvature]],
    solve: Callable[[Curvature, Floats], Floats],
    start: Floats,
    tolerance: float,
) -> tuple[Floats, float, Curvature]:
    """Find the top of a concave function, or raise LinAlgError.

    `derivatives` gives the gradient and minus the Hessian, in whatever form `solve` needs to divide
    the one by the other. The fit ends when a full step would gain less than `tolerance`.
    Returns the point after that step, and the objective and the curvature just before it.
    """
    point, height = start, objective(start)
    for _ in range(_MAX_STEPS):
        gradient, curvature = derivatives(point)
        step = solve(curvature, gradient)
        if gradient @ step / 2 < tolerance:
            return point + step, height, curvature
        # Far from the top a full step can overshoot, so it is halved until it climbs.
        while (reached := objective(point + step)) < height and np.abs(step).max() > _SHORTEST_STEP:
            step = step / 2
        point, height = point + step, reached
    raise np.linalg.LinAlgError(f"Newton's method did not converge in {_MAX_STEPS} steps")
