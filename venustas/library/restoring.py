"""Drawing stored pictures again when their files have been lost."""

from ..forms.errors import VenustasError
from ..progress import Progress, say
from ..store.files import write_file
from ..store.folder import Folder


def restore_pictures(folder: Folder) -> None:
    """Put back every lost picture, or say why that cannot be done. Quick when none is lost."""
    if not (lost := folder.forms.lost_pictures()):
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
    from ..search.drawing import Scene, draw_form

    # Both renderers draw alike, and this one works on any machine and any thread.
    scene = Scene(folder.space, folder.settings.view, "numba")
    write_file(folder.forms.picture(form), draw_form(scene, folder.forms.recipe(form)).png)
