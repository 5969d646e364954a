"""The ornament of docs/ornament.md, stated slowly and obviously.

It works on every quad of the first level, with no symmetry, rings or tables of seams: points that
patches share are simply the same vertex. Only the motifs' tiles are taken from the product.
"""

from dataclasses import replace
from statistics import NormalDist

import numpy as np
from plain_rule import plain_subdivide
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation

from venustas.forms.ornament.guide import guide_side
from venustas.forms.ornament.motifs import DRAWINGS
from venustas.forms.ornament.tiles import tile_of
from venustas.forms.recipes.controls import GATES, MOTIFS


def smoothstep(x, start, end):
    t = np.clip((x - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def choices(value):
    return [(k, 1 - abs(value - k)) for k in range(12) if abs(value - k) < 1]


def numbering(quads, levels):
    """(patches, side + 1, side + 1) vertex numbers. Each quad's children follow one another."""
    grids = quads[:, [[0, 1], [3, 2]]]
    for _ in range(levels - 1):
        v, a, c, b = (np.rot90(grids[k::4], -k, axes=(1, 2)) for k in range(4))
        top, bottom = np.dstack([v, a[:, :, 1:]]), np.dstack([b, c[:, :, 1:]])
        grids = np.hstack([top, bottom[:, 1:]])
    return grids


class Net:
    """Grids of vertex numbers, and each point's four neighbours, across seams too."""

    def __init__(self, number):
        self.number = number
        turned = [np.rot90(number, k, axes=(1, 2)) for k in range(4)]
        inner = {(*grid[0, :2],): grid[1] for grids in turned for grid in grids}
        self.padded, self.rim = np.pad(number, ((0, 0), (1, 1), (1, 1)), "edge"), set()
        for k, grids in enumerate(turned):
            for grid, ring in zip(grids, np.rot90(self.padded, k, axes=(1, 2)), strict=True):
                if (beyond := inner.get((grid[0, -1], grid[0, -2]))) is None:
                    self.rim |= set(grid[0])
                else:
                    ring[0, 1:-1] = beyond[::-1]

    def joined(self, values):
        """For each vertex, the mean of the values that the patches give it."""
        sums = np.zeros((self.number.max() + 1, *values.shape[3:]))
        np.add.at(sums, self.number, values)
        return (sums.T / np.maximum(np.bincount(self.number.ravel()), 1)).T

    def around(self, values):
        """Left, right, above and below."""
        p = values[self.padded]
        return p[:, 1:-1, :-2], p[:, 1:-1, 2:], p[:, :-2, 1:-1], p[:, 2:, 1:-1]

    def smoothed(self, values, times):
        for _ in range(times):
            values = self.joined(values[self.number] / 2 + sum(self.around(values)) / 8)
        return values


def guide_of(points, net, recipe):
    norm, side = lambda v: np.linalg.norm(v, axis=-1), net.number.shape[1] - 1
    points = net.smoothed(points, 2)
    left, right, above, below = net.around(points)
    u, v, p = norm(right - left), norm(below - above), points[net.number]
    across = np.cross(right - left, below - above)
    normals = net.joined(across / (norm(across) + 0.01 * (u**2 + v**2))[..., None])
    left, right, above, below = net.around(normals)
    bend = net.joined(np.hypot(norm(right - left), norm(below - above)) * side / 2)
    normals = net.smoothed(normals, 1)[net.number]
    spacing = np.array([norm(across) / v, norm(across) / u]) * side / 2
    ends = np.r_[0.5, np.ones(side - 1), 0.5]
    area, radial = (
        norm(across) * np.outer(ends, ends),
        (normals * p).sum(axis=-1) / (norm(p) + 1e-6),
    )

    cage = recipe.cage
    faces = [cage.vertices[list(face)] - cage.centre for face in cage.faces]
    is_ball = not net.rim and all(
        np.cross(f, np.roll(f, -1, 0)).sum(0) @ f.sum(0) > 0 for f in faces
    )
    area = area * norm(p) ** (4 * is_ball)
    area /= area.sum()
    usual, sign = (area * spacing.min(axis=0)).sum(), np.ones_like(area)
    if is_ball:
        sign *= np.clip(8 * (area * radial).sum() / (area * abs(radial)).sum() + 6 * radial, -1, 1)
        usual = min(usual, (area * norm(p)).sum() * np.sqrt(20 / len(p)))
    elif not net.rim:
        sign *= np.clip(200 * (area * norm(p) * radial).sum() / (area * norm(p)).sum(), -1, 1)
    ray = p * [name != recipe.axis for name in "xyz"]
    return {
        "normals": normals * sign[..., None],
        "spacing": spacing,
        "stretch": (u**2 - v**2) / (u**2 + v**2),
        "bend": net.smoothed(bend, 4)[net.number],
        "reach": norm(ray),
        "facing": sign * (normals * ray).sum(axis=-1) / (norm(ray) + 1e-6),
        "area": area,
        "usual": usual,
    }


def gate(guide, ornament, prefix):
    calm, score = ornament[f"{prefix}_calm"], 0
    if not calm:
        return 1
    attributes = guide | {
        "bend": guide["bend"] ** 0.5,
        "size": guide["spacing"].prod(axis=0) ** 0.25,
        "stretch": abs(guide["stretch"]),
    }
    for k, share in choices(ornament[f"{prefix}_gate"]):
        x = attributes[GATES[k]]
        mean, square = (guide["area"] * x).sum(), (guide["area"] * x * x).sum()
        score = score + share * (x - mean) / np.sqrt(1.001 * square - mean**2)
    return smoothstep(np.sign(calm) * score - NormalDist().inv_cdf(abs(calm)), -0.35, 0.35)


def enlarged(field, side):
    places = np.mgrid[: side + 1, : side + 1] * (field.shape[1] - 1) / side
    return np.array([map_coordinates(one, places, order=1, mode="nearest") for one in field])


def repeated(tile, side):
    return np.pad(tile, (0, side + 1 - len(tile)), "reflect")


def terms(guide, motif, level, count, width, side):
    """Each tile of a layer of depth 1 with its strength, and how far it claims the ground."""
    quads, (_, layout, shares_above), found = 2 ** (level - 1), DRAWINGS[motif], []
    if layout == "centred":
        bent, thin = guide["bend"] / quads / 2.6, abs(guide["stretch"])
        fit = smoothstep(thin, 1, 0.85) * smoothstep(bent, 2.2, 1.1)
        size = 1.8 * np.sqrt(guide["spacing"].prod(axis=0) / (1 + bent**2)) / quads
        claim = fit * smoothstep(thin, shares_above + 0.15, shares_above - 0.15)
        return [(tile_of(motif, count, width, side // quads), fit * size)], claim
    for way, turn in enumerate((np.asarray, np.transpose)):
        across, along = guide["spacing"][way], guide["spacing"][1 - way]
        if layout == "running":
            follows = smoothstep(guide["stretch"] * (2 * way - 1), -0.02, 0.28)
            left, repeats = 1, [k for k in (2 * quads, quads, quads // 2) if k]
            for repeat in repeats:
                room = across / (1.5 * guide["usual"]) * 2 * quads / repeat
                unfit = smoothstep(room, 1.2, 0.8) * (repeat != repeats[-1])
                strength = follows * (left - unfit) * across / repeat
                found.append((turn(tile_of(motif, count, width, side // repeat)), strength))
                left = unfit
            continue
        aspect = across / along
        beaded = smoothstep(aspect, 0.16, 0.28) * smoothstep(along / guide["usual"], 2.6, 1.9)
        left = 1
        for drawn in (0.375, 0.75, 1.5):
            wider = smoothstep(aspect / drawn, 1.1, 1.8)
            strength = beaded * (left - wider) * along / quads / count
            found.append((turn(tile_of(motif, count, width, side // quads, drawn)), strength))
            left = wider
        strength = (1 - beaded) * smoothstep(aspect, 1, 0.7) * across / quads
        found.append((turn(tile_of("flutes", count, width, side // quads)), strength))
    return found, 0


def relief(guide, ornament, zone, side):
    heights, pierced = 0, min(2 * ornament["openwork"], 1) * gate(guide, ornament, "openwork")
    zone = zone * (1 - 0.65 * pierced)
    for layer in ("bold", "fine"):
        depth, count, width = (ornament[f"{layer}_{k}"] for k in ("depth", "count", "width"))
        if not depth:
            continue
        where, claimed = zone * gate(guide, ornament, layer), 0
        for motif, share in choices(ornament[f"{layer}_motif"]):
            for level, part in choices(ornament[f"{layer}_level"]):
                found, claim = terms(guide, MOTIFS[motif], level, count, width, side)
                claimed = claimed + share * part * claim
                for tile, strength in found:
                    strength = enlarged(depth * share * part * where * strength, side)
                    heights = heights + strength * repeated(tile, side)
        presence = min(2 * abs(depth), 1)
        zone = zone - where * presence * (claimed + 0.3 * (1 - claimed))
    return heights


def pierce(grids, heights, guide, openings, level):
    """Open each fit quad of that level, in place. Returns which of the finest quads are dropped."""
    quads, side = 2 ** (level - 1), heights.shape[1] - 1
    half, dropped = side // quads // 2, np.zeros((len(grids), side, side), bool)
    for patch, row, column in np.ndindex(len(grids), quads, quads):
        inside = (np.mgrid[1:4, 1:4] / 4 + [[[row]], [[column]]]) * (openings.shape[1] - 1) / quads
        fields = *guide["spacing"], guide["bend"], openings
        wide, tall, bend, size = (map_coordinates(f[patch], inside, order=1).mean() for f in fields)
        size *= smoothstep(bend / quads, 4.5, 3) * smoothstep(
            min(wide / tall, tall / wide), 0.1, 0.25
        )
        if size < 0.15:
            continue
        inner, old = np.clip(round(0.85 * size * half), 1, half - 2), grids[patch].copy()
        i, j = middle = (2 * np.array([row, column]) + 1) * half
        dropped[patch, i - inner : i + inner, j - inner : j + inner] = True
        rim = 0.07 * 2 / (1 / wide + 1 / tall) / quads * smoothstep(size, 0.1, 0.4)
        for step in np.mgrid[1 - half : half, 1 - half : half].reshape(2, -1).T:
            if (ring := abs(step).max()) < inner:
                continue
            way, at = (ring - inner) / (half - inner), (patch, *(middle + step))
            to = middle + half * ((1 - way) * size * step / np.hypot(*step) + way * step / ring)
            grids[at] = [map_coordinates(old[..., c], to[:, None], order=1)[0] for c in range(3)]
            moulding = 2.2 * way**0.5 * (1 - way) ** 1.5 - 0.8 * (1 - way) ** 4
            heights[at] = heights[at] * smoothstep(way, 0.3, 1) + rim * moulding
    return dropped


def plain_carve(recipe):
    """A recipe's vertices and quads. Its rim is not fixed, and all sets pierce one whole level."""
    cage = recipe.cage
    points, quads, along = plain_subdivide(recipe, with_positions=True)
    points, number = (points - cage.centre) / cage.radius, numbering(quads, recipe.levels)
    side = number.shape[1] - 1
    step = side // guide_side(len(number), side)
    net = Net(number[:, ::step, ::step])
    guide, inland = guide_of(points, net, recipe), ~np.isin(net.number, list(net.rim))
    ways = [
        np.interp(along[net.number], pair, (0, 1))
        for pair in zip(recipe.stops, recipe.stops[1:], strict=False)
    ]
    beyond = [1, *(smoothstep(way, 0.3, 0.7) for way in ways), 0]
    grids, heights, echoing = points[number], np.zeros(number.shape), np.zeros(inland.shape)
    openings = np.zeros(inland.shape)
    for k, ornament in enumerate(recipe.ornaments):
        zone = inland * (beyond[k] - beyond[k + 1])
        heights += relief(guide, ornament, zone, side)
        openings += zone * gate(guide, ornament, "openwork") * ornament["openwork"]
        echoing += zone * gate(guide, ornament, "echo") * bool(ornament["echo"])
    if echoing.any():
        echoed = recipe.weights.copy()
        for k, ornament in enumerate(recipe.ornaments):
            for first, share in choices(ornament["echo_level"]):
                for level in range(first - 1, min(first + 1, recipe.levels)):
                    echoed[k, level] += share * ornament["echo"] * recipe.weights[k, level - 2]
        other = (plain_subdivide(replace(recipe, weights=echoed))[0] - cage.centre) / cage.radius
        grids = grids + enlarged(echoing, side)[..., None] * (other[number] - grids)
    if openings.any():
        level = round(recipe.ornaments[0]["openwork_level"])
        corners = number[:, :-1, :-1], number[:, :-1, 1:], number[:, 1:, 1:], number[:, 1:, :-1]
        quads = np.stack(corners, axis=-1)[~pierce(grids, heights, guide, openings, level)]
    normals = np.stack([enlarged(guide["normals"][..., c], side) for c in range(3)], axis=-1)
    points = Net(number).joined(grids + heights[..., None] * normals)
    used, quads = np.unique(quads, return_inverse=True)
    return twisted(points[used] * cage.radius, recipe) + cage.centre, quads


def twisted(points, recipe):
    """`points` are measured from the cage's centre."""
    axis = "xyz".index(recipe.axis or recipe.cage.up)
    ends = recipe.cage.vertices[:, axis] - recipe.cage.centre[axis]
    rates, height = (
        [ornament["twist"] for ornament in recipe.ornaments],
        np.ptp(ends) or recipe.cage.radius,
    )
    path = np.outer(points[:, axis], (np.arange(200) + 0.5) / 200)
    mean_rate = np.interp((path - ends.min()) / height, recipe.stops, rates).mean(axis=1)
    turns = np.outer(2 * np.pi * mean_rate * points[:, axis] / height, np.eye(3)[axis])
    return Rotation.from_rotvec(turns).apply(points)
