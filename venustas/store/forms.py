"""A study's forms: their ids, stars, pictures, recipes, and what a judge sees of them."""

import json
import os
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..forms.errors import VenustasError
from ..models.inputs import OF_PICTURES, Input
from .database import Database
from .facts import Facts
from .files import write_file

if TYPE_CHECKING:
    from ..forms.recipes.recipe import Recipe
    from ..search.drawing import Batch, DrawnForm
    from .settings import Settings

Origin = Literal["generated", "picture", "winner", "edited", "atlas", "retired"]
# The library proper. Percentiles are relative to it alone, so winners and edits do not move them.
LIBRARY_ORIGINS: tuple[Origin, ...] = ("generated", "picture")
IN_LIBRARY = f"origin IN {LIBRARY_ORIGINS}"
PRESENT = "origin != 'retired'"  # see atlases.py

_CHUNK = 256  # forms read at a time, so that a long read never holds up a vote


class Forms:
    """Lists of ids are in the order of the forms' arrival."""

    def __init__(self, db: Database, pictures: Path, settings: Callable[[], "Settings"]) -> None:
        self._db, self._pictures, self._settings = db, pictures, settings

    def ids(self, origin: Origin | None = None) -> list[str]:
        """By default, all that are not retired."""
        query = (
            f"SELECT id FROM forms WHERE iif(?1 IS NULL, {PRESENT}, origin = ?1) ORDER BY number"
        )
        return self._db.column(query, origin)

    def library(self) -> list[str]:
        return self._db.column(f"SELECT id FROM forms WHERE {IN_LIBRARY} ORDER BY number")

    def starred(self) -> list[str]:
        return self._db.column("SELECT id FROM forms WHERE starred ORDER BY number")

    def library_size(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM forms WHERE {IN_LIBRARY}"))

    def origins(self) -> dict[Origin, int]:
        """How many forms there are of each origin."""
        return dict(self._db.rows(f"SELECT origin, count(*) FROM forms WHERE {PRESENT} GROUP BY 1"))

    def has(self, form: str) -> bool:
        return self._db.value("SELECT 1 FROM forms WHERE id = ?", form) is not None

    def is_lasting(self, form: str) -> bool:
        """Whether it is here, and not just for an atlas."""
        query = "SELECT 1 FROM forms WHERE id = ? AND origin NOT IN ('atlas', 'retired')"
        return self._db.value(query, form) is not None

    def require(self, form: str) -> str:
        if not self.has(form):
            raise VenustasError(
                f"this study has no form {form!r}; `venustas list STUDY` shows its ids"
            )
        return form

    def picture(self, form: str) -> Path:
        return self._pictures / f"{form}.png"

    def lost_pictures(self, among: list[str] | None = None) -> list[str]:
        """The forms whose picture file is missing."""
        forms, present = self.ids() if among is None else among, set[str]()
        with suppress(FileNotFoundError):
            present = set(os.listdir(self._pictures))  # noqa: PTH208 - several times quicker
        # Some file systems list accented names in another encoding, hence the second look.
        return [f for f in forms if f"{f}.png" not in present and not self.picture(f).exists()]

    def recipe(self, form: str) -> "Recipe":
        return self.recipes([self.require(form)])[0]

    def recipes(self, forms: Sequence[str]) -> list["Recipe"]:
        self._settings().required_space()
        return [self.parse_recipe(text) for text in self._contents("recipe", forms)]

    def parse_recipe(self, text: str) -> "Recipe":
        """From `recipe_text`."""
        from ..forms.recipes.recipe import Recipe

        return Recipe.from_json(json.loads(text), self._settings().required_space().cage)

    @staticmethod
    def recipe_text(recipe: "Recipe") -> str:
        """A recipe without its cage, of which the study has one copy."""
        return json.dumps(recipe.to_json(with_cage=False))

    def inputs(self, forms: Sequence[str], kind: Input = "picture") -> NDArray[Any]:
        """What a judge with that input sees of each form."""
        settings = self._settings()
        if kind not in OF_PICTURES and settings.space is None:
            raise VenustasError(f"a study of your own pictures has no {kind}; leave --input out")
        if kind in ("detail", "colour"):
            from ..search.drawing import input_of

            return np.array([input_of(self._pixels(form), kind) for form in forms])
        if kind == "weights":
            return self.batch(forms).inputs(kind)
        shape: tuple[int, ...] = (len(forms), *settings.view.input_shape)
        if kind == "picture":
            return np.frombuffer(b"".join(self._contents("input", forms)), np.uint8).reshape(shape)
        maps = b"".join(map(zlib.decompress, self._contents("maps", forms)))
        return np.frombuffer(maps, np.uint8).reshape(*shape, 5)

    def batch(self, forms: Sequence[str]) -> "Batch":
        from ..search.drawing import Batch

        return Batch(self.recipes(forms), self.inputs(forms), lambda kind: self.inputs(forms, kind))

    def add(self, drawn: Sequence["DrawnForm"], origin: Origin) -> None:
        """Store forms. One that is already here keeps its picture, which may have votes.

        It keeps its origin too, unless it was only in an atlas.
        """
        new = {one.id: one for one in drawn if not self.is_lasting(one.id)}.values()
        if not new:  # the view stays free to change until there is a picture
            return
        lasting = self._settings().lasting()
        for one in new:
            if not (self.has(one.id) and self.picture(one.id).exists()):
                write_file(self.picture(one.id), one.png)
        rows = [
            (
                one.id,
                one.recipe and self.recipe_text(one.recipe),
                one.picture.tobytes(),
                None if one.maps is None else zlib.compress(one.maps.tobytes(), 1),
            )
            for one in new
        ]
        with self._db.writing() as db:
            Facts(self._db).lasting.set(lasting)
            named = [(one.id, origin) for one in new]
            upsert = """INSERT INTO forms (id, origin) VALUES (?1, ?2)
                ON CONFLICT (id) DO UPDATE SET origin = ?2 WHERE origin IN ('atlas', 'retired')"""
            db.executemany(upsert, named)
            db.executemany("INSERT OR IGNORE INTO contents VALUES (?, ?, ?, ?)", rows)

    def star(self, form: str, starred: bool = True) -> None:
        back = "edited" if form in Facts(self._db).put_away.get() else "atlas"
        query = f"""UPDATE forms SET starred = ?1, origin = iif({PRESENT} OR NOT ?1, origin, ?2)
            WHERE id = ?3"""
        self._db.write(query, starred, back, self.require(form))

    def put_away(self, form: str) -> None:
        """Retire an edited form. Its recipe stays, and adding or starring it brings it back."""
        named = """SELECT 1 FROM votes WHERE ?1 IN (left, right)
            UNION ALL SELECT 1 FROM asked WHERE ?1 IN (left, right)
            UNION ALL SELECT 1 FROM winners WHERE form = ?1"""
        with self._db.writing() as db:
            origin = self._db.value("SELECT origin FROM forms WHERE id = ?", self.require(form))
            if origin not in ("edited", "retired"):
                raise VenustasError(f"only an edited form can be put away, and {form} is not one")
            if self._db.value(named, form):
                raise VenustasError(f"{form} has to stay, since votes or a job's winners name it")
            db.execute("UPDATE forms SET origin = 'retired', starred = 0 WHERE id = ?", (form,))
            db.execute("DELETE FROM scores WHERE form = ?", (form,))
            away = Facts(self._db).put_away
            away.set(sorted({*away.get(), *[form] * (origin == "edited")}))

    def _pixels(self, form: str) -> NDArray[np.uint8]:
        from ..forms.io.picturefile import stored_picture

        if self._settings().space is None and not self.picture(form).exists():
            # The user's own cannot be drawn again, so its small grey copy stands in.
            return np.asarray(self.inputs([form])[0].repeat(8, axis=0).repeat(8, axis=1))
        return stored_picture(self.picture(form))

    def _contents(self, column: str, forms: Sequence[str]) -> list[Any]:
        query = f"SELECT {column} FROM json_each(?) JOIN contents ON form = value ORDER BY key"
        chunks = (json.dumps(forms[k : k + _CHUNK]) for k in range(0, len(forms), _CHUNK))
        return [content for chunk in chunks for content in self._db.column(query, chunk)]
