"""Gates: where on a surface an ornament stands, so that rich and calm parts alternate."""

from math import copysign
from statistics import NormalDist

import numpy as np
from numpy import float32 as f32

from ..jit import kernel
from ..recipes.controls import GATES, Ornament, shares_of
from .guide import Field, Guide, smoothstep

_NORMAL = NormalDist()
_FADE = 0.35  # ornament fades in over twice this, in standard deviations of the gate
_ZONE_FADE = 0.2  # one set's ornament gives way to the next's over twice this share of the way


def gated(guide: Guide, ornament: Ornament, prefix: str, zone: Field) -> Field:
    """From 0 where that ornament leaves the surface calm to 1 where it stands in full."""
    calm = ornament[f"{prefix}_calm"]
    if not calm:
        return zone
    score = np.zeros(zone.shape, f32)
    for gate, share in shares_of(ornament[f"{prefix}_gate"]):
        _add_standardised(_attribute(guide, GATES[gate]), guide.area, copysign(share, calm), score)
    # Were the attribute normally distributed, this threshold would leave just that share calm.
    threshold = _NORMAL.inv_cdf(min(max(abs(calm), 1e-9), 1 - 1e-9))
    return _above(score, threshold, zone)


def _attribute(guide: Guide, gate: str) -> Field:
    if gate == "size":
        return np.asarray(np.sqrt(np.sqrt(guide.spacing[0] * guide.spacing[1])))
    if gate == "stretch":
        return np.abs(guide.stretch)
    if gate == "bend":
        return np.sqrt(guide.bend)
    return guide.reach if gate == "reach" else guide.facing


@kernel
def _add_standardised(values: Field, area: Field, factor: float, score: Field) -> None:
    flat, shares, out = values.reshape(-1), area.reshape(-1), score.reshape(-1)
    mean = square = 0.0
    for k in range(len(flat)):
        value = np.float64(flat[k])
        mean, square = mean + shares[k] * value, square + shares[k] * value * value
    # The floor keeps rounding errors from gating a surface on which the attribute is even.
    rate = f32(factor / np.sqrt(max(square - mean * mean, 0.0) + 1e-3 * square + 1e-12))
    for k in range(len(flat)):
        out[k] += (flat[k] - f32(mean)) * rate


@kernel
def _above(score: Field, threshold: float, zone: Field) -> Field:
    gate = zone.copy()
    flat, out = score.reshape(-1), gate.reshape(-1)
    for k in range(len(flat)):
        out[k] *= smoothstep(flat[k], threshold - _FADE, threshold + _FADE)
    return gate


def zones_of(guide: Guide, positions: Field, stops: tuple[float, ...]) -> list[Field]:
    """Where each set's ornament stands, from each patch's corners' positions along the axis.

    Patterns cannot be averaged as weights are, so one set's gives way to the next's midway.
    """
    if len(stops) == 1:
        return [guide.inland]
    return list(_zones(guide.inland, positions, np.array(stops, f32)))


@kernel
def _zones(inland: Field, positions: Field, stops: Field) -> Field:
    zones, side = np.empty((len(stops), *inland.shape), f32), inland.shape[1] - 1
    for patch, i in np.ndindex(len(inland), side + 1):
        v, a, c, b = positions[patch]
        start, end = v + (b - v) * f32(i / side), a + (c - a) * f32(i / side)
        for j in range(side + 1):
            position, left = start + (end - start) * f32(j / side), inland[patch, i, j]
            for s in range(len(stops) - 1):
                way = (position - stops[s]) / (stops[s + 1] - stops[s])
                beyond = inland[patch, i, j] * smoothstep(way, 0.5 - _ZONE_FADE, 0.5 + _ZONE_FADE)
                zones[s, patch, i, j], left = left - beyond, beyond
            zones[-1, patch, i, j] = left
    return zones
