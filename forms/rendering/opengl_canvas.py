"""Drawing the numbers of a grid's triangles with pyrender, in this process.

pyrender has no public way to draw triangle numbers, so this reaches into its program cache and its
buffers; pyproject.toml pins its version for that reason.
"""

import os
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import VenustasError
from ..geometry.polygons import triangles_of

_SHADERS = Path(__file__).parent / "shaders"


@cache
def local_canvas() -> "Canvas":
    """This process's one canvas, which is opened on first use."""
    if sys.platform == "linux":
        os.environ.setdefault("PYOPENGL_PLATFORM", "egl")
    try:
        return Canvas()
    except Exception as error:  # each OpenGL loader fails with exceptions of its own
        is_osmesa = os.environ.get("PYOPENGL_PLATFORM") == "osmesa"
        packages = "libosmesa6" if is_osmesa else "libegl1 libegl-mesa0 libgl1-mesa-dri libgl1"
        raise VenustasError(
            f"pyrender found no OpenGL ({type(error).__name__}); on Debian or Ubuntu run "
            f"`apt install {packages}`, elsewhere install a graphics driver, or use the numba "
            "renderer, which needs neither"
        ) from error


class Canvas:
    """One long-lived renderer, whose buffers last as long as the forms keep their size."""

    def __init__(self) -> None:
        import pyrender
        from pyrender.shader_program import ShaderProgram

        self._pyrender = pyrender
        self._renderer = pyrender.OffscreenRenderer(1, 1)
        # pyrender believes that OSMesa has no framebuffers, and would replace the context, with
        # our program in it, whenever the size changes. Every OpenGL 3 context has them.
        self._renderer._platform.supports_framebuffers = lambda: True
        program = ShaderProgram(str(_SHADERS / "triangles.vert"), str(_SHADERS / "triangles.frag"))
        program.set_uniform = lambda *_: None  # positions arrive in clip space
        self._renderer._renderer._program_cache = SimpleNamespace(
            get_program=lambda **_: program, clear=lambda: None
        )
        self._scene = pyrender.Scene(bg_color=[0, 0, 0, 0])
        self._scene.add(pyrender.OrthographicCamera(1, 1))
        self._node: Any = None
        self._positions = np.empty((0, 0, 0, 3), np.float32)
        self._dropped = np.empty(0, np.intp)

    def draw(
        self, positions: NDArray[np.float32], dropped: NDArray[np.intp], rows: int, columns: int
    ) -> NDArray[np.int32]:
        """The triangle at each sample, or -1, from (patches, n, n, 3) grids in clip space.

        `dropped` numbers the quads that openwork leaves out.
        """
        is_new_size = positions.shape != self._positions.shape
        self._positions, self._dropped = positions, dropped
        if is_new_size:
            self._replace_mesh()
        self._renderer.viewport_width, self._renderer.viewport_height = columns, rows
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
        indices = triangles_of(np.stack(corners, axis=-1).reshape(-1, 4))
        primitive = self._pyrender.Primitive(
            self._positions.reshape(-1, 3),
            indices=indices,
            material=self._pyrender.MetallicRoughnessMaterial(alphaMode="OPAQUE"),
        )
        bind, was_pierced = primitive._bind, False

        def bind_current_form() -> None:
            nonlocal was_pierced
            bind()
            GL.glDisable(GL.GL_MULTISAMPLE)  # it would average the triangles' numbers
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, primitive._buffers[0])
            GL.glBufferSubData(GL.GL_ARRAY_BUFFER, 0, self._positions)
            if was_pierced or len(self._dropped):
                # A dropped quad's triangles shrink to a point, so that the rest keep their numbers.
                kept, was_pierced = indices.reshape(-1, 6).copy(), len(self._dropped) > 0
                kept[self._dropped] = 0
                GL.glBufferSubData(GL.GL_ELEMENT_ARRAY_BUFFER, 0, kept)

        primitive._bind = bind_current_form
        if self._node is not None:
            self._scene.remove_node(self._node)
        self._node = self._scene.add(self._pyrender.Mesh([primitive]))
