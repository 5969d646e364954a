"""Drawing stored pictures again when their files have been lost."""

from typing import TYPE_CHECKING

from ..forms.errors import VenustasError
from ..progress import Progress, say
from ..store.files import write_file
from ..store.folder import Folder

if TYPE_CHECKING:
    from ..search.drawing import Scene


def restore_pictures(folder: Folder, forms: list[str] | None = None) -> None:
    """Put back the lost pictures of these forms or all, or say why that cannot be done."""
    if not (lost := folder.forms.lost_pictures(forms)):
        return
    try:
        if folder.settings.space is None:
            raise VenustasError("they are your own, so copy them back from a backup")
        with Progress(f"Drawing lost pictures again ({len(lost):,})") as progress:
            for done, form in enumerate(lost, 1):
                redraw(folder, form)
                progress.update(done / len(lost))
    except (VenustasError, OSError) as error:
        say(f"Pictures are missing, such as {folder.forms.picture(lost[0])}: {error}.")


def redraw(folder: Folder, form: str) -> None:
    """A recipe and the study's view, which cannot change, give the picture that voters saw."""
    from ..search.drawing import draw_form

    drawn = draw_form(any_thread_scene(folder), folder.forms.recipe(form))
    write_file(folder.forms.picture(form), drawn.png)


def any_thread_scene(folder: Folder) -> "Scene":
    """Both renderers draw alike, and this one works on any machine and any thread."""
    from ..search.drawing import Scene

    return Scene(folder.space, folder.settings.view, "numba")
