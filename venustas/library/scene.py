"""How and where a study's forms are drawn."""

from ..forms.rendering.opengl import require_opengl
from ..forms.subdivision.surface import check_levels
from ..options import WorkOptions
from ..progress import say
from ..search.drawing import Scene
from ..search.processes import are_processes_quicker
from ..search.workers import Pool
from ..store.folder import Folder


def scene_of(folder: Folder) -> Scene:
    """The study's own scene, once it is known to work on this machine."""
    space, settings = folder.space, folder.settings
    check_levels(space.cage, space.low.shape[1])
    if settings.renderer == "pyrender":
        require_opengl()
    return Scene(space, settings.view, settings.renderer)


def pool_of(folder: Folder, options: WorkOptions, *, is_long: bool) -> Pool:
    """Work `is_long` if it would repay the seconds that processes take to start."""
    count = options.get("workers")
    # A process has one OpenGL context, at which threads could only take turns.
    are_better = folder.settings.renderer == "pyrender" or (
        is_long and are_processes_quicker(count)
    )
    executor = options.get("executor") or ("processes" if are_better else "threads")
    return Pool(count, executor, options.get("scheduler"), say)
