"""Path tracing a stage with Mitsuba."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import mitsuba
import numpy as np

from ..solid.turning import turning
from .camera import Camera
from .lighting import LAMP, sky_of
from .models import Floats
from .staging import Stage, Thing

mi: Any = mitsuba  # its classes exist only once a variant is chosen
_BOUNCES = 6
_GUIDE_SAMPLES = 16  # at most
_STRIP_SAMPLES = 1_000_000  # between two reports of progress
_MARK = 512  # added to texture coordinates, which repeat, so that their mean gives coverage
_BULB, _WATTS = 0.01, 0.62  # a lamp's radius and brightness, for a shade of unit size


class Exposure(NamedTuple):
    """(rows, columns, 3) what the camera saw, and the denoiser's two guides."""

    light: Floats
    albedo: Floats
    normals: Floats
    coverage: Floats  # (rows, columns) the share of each pixel that is not backdrop or sky


class Tracer:
    """A stage's shapes, built once for any number of exposures."""

    def __init__(self, stage: Stage) -> None:
        mi.set_variant("scalar_rgb")  # the one that needs no system library
        mi.set_log_level(mi.LogLevel.Error)
        self._stage, is_lit = stage, len(stage.lamps) > 0
        self._groups = [
            mi.load_dict({"type": "shapegroup", "mesh": _mesh(thing, _MARK, is_lit)})
            for thing in (*stage.forms, *stage.props)
        ]
        # Mitsuba's sky has y up, and starts from -z.
        upright = mi.ScalarTransform4f().rotate([1, 0, 0], 90)
        sky = {"type": "envmap", "bitmap": mi.Bitmap(sky_of(stage.rig)), "to_world": upright}
        self._fixed = {"backdrop": _mesh(stage.backdrop, 0, False), "sky": mi.load_dict(sky)}

    def expose(self, samples: int, progress: Callable[[float], None], turn: float = 0) -> Exposure:
        """With each form turned by that many degrees about its own axis."""
        stage, camera = self._stage, self._stage.camera
        parts: dict[str, Any] = {"type": "scene", **self._fixed}
        things = zip((*stage.forms, *stage.props), self._groups, strict=True)
        for number, (thing, group) in enumerate(things):
            for copy, place in enumerate(thing.places):
                matrix = np.eye(4)
                matrix[:3] = np.column_stack([turning(turn * (number < len(stage.forms))), place])
                placed = mi.ScalarTransform4f(matrix)
                parts[f"thing{number}_{copy}"] = {
                    "type": "instance",
                    "of": group,
                    "to_world": placed,
                }
            parts[f"group{number}"] = group
        for number, (*place, size) in enumerate(stage.lamps.tolist()):
            radiance = _rgb(np.multiply(LAMP, _WATTS / _BULB**2))
            bulb = {"type": "sphere", "center": place, "radius": _BULB * size}
            parts[f"lamp{number}"] = bulb | {"emitter": {"type": "area", "radiance": radiance}}
        scene = mi.load_dict(parts, optimize=False)
        # Apart, the two take half the time that they do in one integrator.
        path = mi.load_dict({"type": "path", "max_depth": _BOUNCES, "rr_depth": 3})
        guides = mi.load_dict({"type": "aov", "aovs": "albedo:albedo,normal:sh_normal,uv:uv"})

        rows = 32 * max(_STRIP_SAMPLES // (32 * camera.width * samples), 1)
        passes, strips = ((path, samples), (guides, min(samples, _GUIDE_SAMPLES))), []
        for top, bottom in pairwise([*range(0, camera.height, rows), camera.height]):
            images = [
                one.render(scene, _sensor(camera, count, top, bottom), seed=top)
                for one, count in passes
            ]
            strips.append(np.dstack([np.array(image) for image in images]))
            progress(bottom / camera.height)
        image = np.nan_to_num(np.vstack(strips), posinf=0, neginf=0)
        light, albedo, normals = image[..., :3], image[..., -8:-5], image[..., -5:-2]
        coverage = ((image[..., -1] - 1) / (_MARK - 2)).clip(0, 1)
        return Exposure(light, albedo.clip(0, 1), normals, coverage)


def _mesh(thing: Thing, mark: float, is_lit: bool) -> Any:
    model, properties = thing.model, mi.Properties()
    properties["bsdf"] = mi.load_dict(_bsdf(thing, is_lit))
    count = len(model.points)
    mesh = mi.Mesh("thing", count, len(model.faces), properties, True, True)
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"], buffers["faces"] = (
        model.points.ravel(),
        model.faces.view("u4").ravel(),
    )
    buffers["vertex_texcoords"] = (0.01 + 0.98 * thing.tones + np.array([0, mark], "f4")).ravel()
    buffers.update()
    return mesh


def _bsdf(thing: Thing, is_lit: bool) -> dict[str, Any]:
    """Two-sided, since parts of a form are inside out.

    Colours come from a palette: Mitsuba misplaces those of vertices in a moved instance.
    """
    material = thing.material
    colour = {"type": "bitmap", "bitmap": mi.Bitmap(np.ascontiguousarray(thing.palette))}
    if material and is_lit and material.translucency:
        thin = {"base_color": colour, "roughness": material.roughness}
        return {"type": "principledthin", "diff_trans": 2 * material.translucency, **thin}
    if material is None or material.roughness == 1:
        return {"type": "twosided", "side": {"type": "diffuse", "reflectance": colour}}
    glossy = {"base_color": colour, "roughness": material.roughness, "metallic": material.metallic}
    return {"type": "twosided", "side": {"type": "principled", "specular": 0.7, **glossy}}


def _sensor(camera: Camera, samples: int, top: int, bottom: int) -> Any:
    """For the rows from `top` to `bottom`. With a box filter, strips meet without a seam."""
    film = {"type": "hdrfilm", "width": camera.width, "height": camera.height}
    film |= {"crop_offset_y": top, "crop_height": bottom - top, "rfilter": {"type": "box"}}
    look = camera.place.tolist(), camera.target.tolist(), (-camera.axes[1]).tolist()
    sensor = {
        "type": "perspective",
        "fov": float(2 * np.degrees(np.arctan(camera.span / 2 / camera.distance))),
        "to_world": mi.ScalarTransform4f().look_at(*look),
        "film": film,
        "sampler": {"type": "multijitter", "sample_count": samples},
    }
    if camera.aperture:
        lens = {"aperture_radius": float(camera.aperture), "focus_distance": float(camera.distance)}
        sensor |= {"type": "thinlens", **lens}
    return mi.load_dict(sensor)


def _rgb(colour: Any) -> dict[str, Any]:
    return {"type": "rgb", "value": colour.tolist()}
