"""Visibility through pyrender, for OpenGL and GPUs. Any thread may call it."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from .opengl_canvas import local_canvas
from .opengl_process import CanvasProcess
from .seams import welded_borders
from .shot import BOTTOM, LEFT, RIGHT, TOP, Shot

# macOS lets only a process's main thread open a window, and pyrender needs a hidden one there.
_NEEDS_MAIN_THREAD = sys.platform == "darwin"
_CANVAS_PROCESS, _LOCK = CanvasProcess(), threading.Lock()
# Elsewhere any thread can, but the context then stays bound to the one that first used it.
_CANVAS_THREAD = ThreadPoolExecutor(1, "opengl")


def visible_triangles(shot: Shot) -> NDArray[np.int32]:
    """(rows, columns) numbers of the triangles that show. Both sides of a triangle are drawn."""
    dropped = np.flatnonzero(shot.holes[shot.source] if len(shot.holes) else [])
    return _draw(_clip_positions(shot), dropped, shot.rows, shot.columns)


def require_opengl() -> None:
    """Raise, saying what to install, unless pyrender can draw here."""
    _draw(np.zeros((1, 2, 2, 3), np.float32), np.flatnonzero([]), 1, 1)


def _draw(
    positions: NDArray[np.float32], dropped: NDArray[np.intp], rows: int, columns: int
) -> NDArray[np.int32]:
    def here() -> NDArray[np.int32]:
        return local_canvas().draw(positions, dropped, rows, columns)

    if not _NEEDS_MAIN_THREAD:
        return _CANVAS_THREAD.submit(here).result()
    if threading.current_thread() is threading.main_thread():
        return here()
    with _LOCK:
        return _CANVAS_PROCESS.draw(positions, dropped, rows, columns)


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
    clip = clip.reshape(-1, *grids.shape[1:])
    borders = np.moveaxis(welded_borders(shot)[0], 0, -1) * scale + shift
    clip[:, 0], clip[:, -1] = borders[:, TOP], borders[:, BOTTOM]
    clip[:, :, 0], clip[:, :, -1] = borders[:, LEFT], borders[:, RIGHT]
    return np.asarray(clip)
