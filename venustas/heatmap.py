"""A form's picture, tinted where its detail raises (gold) and lowers (blue) its score."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .files import write_file
from .folder import Folder
from .forms.errors import VenustasError
from .forms.io.picturefile import grey, png_bytes, read_picture
from .forms.measures import measure
from .judges import load_judge
from .listing import Record, form_records, required_judge
from .models.heat import heat_map

_RAISES, _LOWERS = np.array([1.25, 0.8, 0.1]), np.array([0.2, 0.6, 1.3])


def heat_picture(
    folder: Folder, form: str, judge: int | None = None
) -> tuple[NDArray[np.uint8], float]:
    """The RGB picture, and the change of score that its fullest tint stands for."""
    judging, view = load_judge(folder, required_judge(folder, judge)["judge"]), folder.settings.view
    if judging.input != "picture":
        raise VenustasError(
            f"a heat map needs a judge of the picture, and this one sees the {judging.input}"
        )
    heat = heat_map(
        folder.inputs([folder.require(form)])[0], lambda inputs: judging.assess(inputs).score
    )
    fullest = float(np.abs(heat).max()) + 1e-9
    small = Image.fromarray((heat / fullest).astype(np.float32))
    share = np.asarray(small.resize((view.width, view.height), Image.Resampling.BICUBIC))[..., None]
    tint = 1 + np.minimum(np.abs(share), 1) * (np.where(share > 0, _RAISES, _LOWERS) - 1)
    greys = grey(read_picture(folder.picture(form), view.width, view.height))[..., None]
    return np.clip((greys + 30 * np.abs(share)) * tint, 0, 255).astype(np.uint8), fullest


def explain_form(folder: Folder, form: str, judge: int | None) -> Record:
    """Write heat/FORM.png, and return the form's record with its measures."""
    picture, fullest = heat_picture(folder, form, judge)
    path = folder.path / "heat" / f"{form}.png"
    write_file(path, png_bytes(picture))
    details = {
        "measures": measure(folder.inputs([form])[0]),
        "heat_map": str(path),
        "fullest": fullest,
    }
    return form_records(folder, judge, [form])[0] | details
