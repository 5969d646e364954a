"""Visibility through pyrender, for OpenGL and GPUs.

pyrender has no public way to draw triangle numbers, so this reaches into its program cache and its
buffers; pyproject.toml pins its version for that reason.
"""

import os
import sys
import threading
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..geometry.polygons import triangles_of
from .seams import BOTTOM, LEFT, RIGHT, TOP, welded_borders
from .shot import Shot

_SHADERS = Path(__file__).parent / "shaders"
_LOCK = threading.Lock()


def visible_triangles(shot: Shot) -> NDArray[np.int32]:
    """(rows, columns) numbers of the triangles that show. Both sides of a triangle are drawn."""
    with _LOCK:
        return _canvas().draw(shot)


def require_opengl() -> None:
    """Raise, saying what to install, unless pyrender can draw here."""
    with _LOCK:
        _canvas()


@cache
def _canvas() -> "_Canvas":
    if sys.platform == "linux":
        os.environ.setdefault("PYOPENGL_PLATFORM", "egl")
    try:
        return _Canvas()
    except Exception as error:  # each OpenGL loader fails with exceptions of its own
        raise VenustasError(
            f"pyrender found no OpenGL ({type(error).__name__}); on Debian or Ubuntu run "
            "`apt install libegl1 libegl-mesa0 libgl1-mesa-dri libgl1`, elsewhere install a "
            "graphics driver, or use the numba renderer, which needs neither"
        ) from error


class _Canvas:
    """One long-lived renderer, whose buffers last as long as the forms keep their size."""

    def __init__(self) -> None:
        import pyrender
        from pyrender.shader_program import ShaderProgram

        self._pyrender = pyrender
        self._renderer = pyrender.OffscreenRenderer(1, 1)
        program = ShaderProgram(str(_SHADERS / "triangles.vert"), str(_SHADERS / "triangles.frag"))
        program.set_uniform = lambda *_: None  # positions arrive in clip space
        self._renderer._renderer._program_cache = SimpleNamespace(
            get_program=lambda **_: program, clear=lambda: None
        )
        self._scene = pyrender.Scene(bg_color=[0, 0, 0, 0])
        self._scene.add(pyrender.OrthographicCamera(1, 1))
        self._node: Any = None
        self._positions = np.empty((0, 0, 0, 3), np.float32)

    def draw(self, shot: Shot) -> NDArray[np.int32]:
        positions = _clip_positions(shot)
        is_new_size = positions.shape != self._positions.shape
        self._positions = positions
        if is_new_size:
            self._replace_mesh()
        self._renderer.viewport_width, self._renderer.viewport_height = shot.columns, shot.rows
        flags = self._pyrender.RenderFlags
        colours, _ = self._renderer.render(
            self._scene, flags.FLAT | flags.RGBA | flags.SKIP_CULL_FACES
        )
        return np.asarray(np.ascontiguousarray(colours).view("<i4")[..., 0] - 1)

    def _replace_mesh(self) -> None:
        from OpenGL import GL

        number = np.arange(self._positions.size // 3, dtype=np.int32)
        number = number.reshape(self._positions.shape[:3])
        corners = number[:, :-1, :-1], number[:, :-1, 1:], number[:, 1:, 1:], number[:, 1:, :-1]
        primitive = self._pyrender.Primitive(
            self._positions.reshape(-1, 3),
            indices=triangles_of(np.stack(corners, axis=-1).reshape(-1, 4)),
            material=self._pyrender.MetallicRoughnessMaterial(alphaMode="OPAQUE"),
        )
        bind = primitive._bind

        def bind_current_form() -> None:
            bind()
            GL.glDisable(GL.GL_MULTISAMPLE)  # it would average the triangles' numbers
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, primitive._buffers[0])
            GL.glBufferSubData(GL.GL_ARRAY_BUFFER, 0, self._positions)

        primitive._bind = bind_current_form
        if self._node is not None:
            self._scene.remove_node(self._node)
        self._node = self._scene.add(self._pyrender.Mesh([primitive]))


def _clip_positions(shot: Shot) -> NDArray[np.float32]:
    """(patches, side + 1, side + 1, 3), from -1 to 1 across the drawn samples."""
    grids = np.moveaxis(shot.grids[:, :, 1:-1, 1:-1], 1, -1)
    points = grids.reshape(len(grids), -1, 3)
    depth = np.linalg.norm(shot.transforms[0, 2, :3]) * 4 * np.abs(points).max() + 1
    scale = np.array([2 / shot.columns, -2 / shot.rows, -1 / depth], np.float32)
    transforms = shot.transforms * scale[:, None]
    shift = np.append(scale[:2] / 2 + [-1, 1], 0).astype(np.float32)
    transforms[:, :, 3] += shift
    clip = np.ascontiguousarray(points)[shot.source] @ transforms[:, :, :3].swapaxes(1, 2).copy()
    clip += transforms[:, None, :, 3]
    clip, borders = clip.reshape(-1, *grids.shape[1:]), welded_borders(shot)[0] * scale + shift
    clip[:, 0], clip[:, -1] = borders[:, TOP], borders[:, BOTTOM]
    clip[:, :, 0], clip[:, :, -1] = borders[:, LEFT], borders[:, RIGHT]
    return np.asarray(clip)
