"""How and where a study's forms are drawn."""

from ..forms.rendering.opengl import require_opengl
from ..forms.subdivision.surface import check_levels
from ..options import WorkOptions
from ..progress import say
from ..search.drawing import Scene
from ..search.workers import Pool
from ..store.folder import Folder


def scene_of(folder: Folder) -> Scene:
    """The study's own scene, once it is known to work on this machine."""
    space, settings = folder.space, folder.settings
    check_levels(space.cage, space.low.shape[1])
    if settings.renderer == "pyrender":
        require_opengl()
    return Scene(space, settings.view, settings.renderer)


def pool_of(folder: Folder, options: WorkOptions) -> Pool:
    # A process has one OpenGL context, at which threads could only take turns.
    is_opengl = folder.settings.renderer == "pyrender"
    executor = options.get("executor") or ("processes" if is_opengl else "threads")
    return Pool(options.get("workers"), executor, options.get("scheduler"), say)
