"""The ways in which users name a form."""

from pathlib import Path

from ..forms.errors import VenustasError
from ..forms.recipes.recipe import Recipe
from ..options import FormName
from ..store.folder import Folder


def recipe_named(folder: Folder | None, form: FormName) -> Recipe:
    """From a recipe, its file, a picture that carries it, or its id in a study."""
    if isinstance(form, Recipe):
        return form
    if folder is not None and folder.forms.has(str(form)):
        return folder.forms.recipe(str(form))
    if not Path(form).is_file():
        elsewhere = (
            "nor the id of a form in the study" if folder else "and an id needs --study STUDY"
        )
        raise VenustasError(f"{form} is not a file, {elsewhere}")
    return Recipe.load(form)
