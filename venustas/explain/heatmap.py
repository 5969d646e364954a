"""A form's picture, tinted where its detail raises (gold) and lowers (blue) its score."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..forms.errors import VenustasError
from ..forms.io.picturefile import grey, png_bytes, read_picture
from ..forms.measures import measure
from ..judging.features import require_network
from ..judging.records import FormRecord, form_records
from ..judging.summary import required_judge
from ..library.restoring import restore_pictures
from ..models.inputs import OF_PICTURES
from ..models.occlusion import heat_map
from ..store.files import write_file
from ..store.folder import Folder

_RAISES, _LOWERS = np.array([1.25, 0.8, 0.1]), np.array([0.2, 0.6, 1.3])


@dataclass(frozen=True)
class ExplainedForm(FormRecord):
    measures: dict[str, float]
    heat_map: str  # a full path
    fullest: float  # the change of score that the fullest tint stands for


def heat_picture(
    folder: Folder, form: str, judge: int | None = None
) -> tuple[NDArray[np.uint8], float]:
    """The RGB picture, and the change of score that its fullest tint stands for."""
    judging, view = folder.judges.load(required_judge(folder, judge).number), folder.settings.view
    if judging.input not in OF_PICTURES:
        raise VenustasError(
            f"a heat map needs a judge of the picture, and this one sees the {judging.input}"
        )
    restore_pictures(folder, [folder.forms.require(form)])
    require_network(judging.input)
    heat = heat_map(
        folder.forms.inputs([form], judging.input)[0],
        lambda inputs: judging.assess(inputs).score,
        spots=64 if judging.input == "colour" else 256,  # the teacher is slow
    )
    fullest = float(np.abs(heat).max()) + 1e-9
    small = Image.fromarray((heat / fullest).astype(np.float32))
    share = np.asarray(small.resize((view.width, view.height), Image.Resampling.BICUBIC))[..., None]
    tint = 1 + np.minimum(np.abs(share), 1) * (np.where(share > 0, _RAISES, _LOWERS) - 1)
    greys = grey(read_picture(folder.forms.picture(form), view.width, view.height))[..., None]
    return np.clip((greys + 30 * np.abs(share)) * tint, 0, 255).astype(np.uint8), fullest


def explain_form(folder: Folder, form: str, judge: int | None) -> ExplainedForm:
    """Writes heat/FORM.png."""
    picture, fullest = heat_picture(folder, form, judge)
    path = folder.path / "heat" / f"{form}.png"
    write_file(path, png_bytes(picture))
    measures = measure(folder.forms.inputs([form])[0])
    (record,) = form_records(folder, judge, [form])
    return ExplainedForm(**vars(record), measures=measures, heat_map=str(path), fullest=fullest)
