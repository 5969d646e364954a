"""A study on disk: its folder, its settings and its forms. See docs/formats.md.

Reading the list of forms loads no heavy library, so that `status` and `list` answer at once.
"""

import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from .database import Database
from .files import write_file
from .forms.errors import VenustasError
from .settingsfile import refuse_newer

if TYPE_CHECKING:
    from .forms.recipes.recipe import Recipe
    from .forms.recipes.space import Space
    from .search.evaluation import Photograph
    from .settings import Settings

DATABASE = "study.sqlite"
Origin = Literal["generated", "picture", "winner", "edited"]
# Percentiles are relative to these alone, so that winners and edits do not move them.
IS_REFERENCE = "origin IN ('generated', 'picture')"


def is_study(path: Path) -> bool:
    return (path / DATABASE).is_file()


class Folder:
    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path).resolve()
        if not is_study(self.path):
            raise VenustasError(f"{path} is not a study; start one with `venustas init FOLDER`")
        refuse_newer(self.path)
        self.db = Database(self.path / DATABASE)

    @cached_property
    def settings(self) -> "Settings":
        """study.toml, once it is known to fit the pictures that the study has."""
        from .settings import Settings

        settings = Settings.load(self.path)
        settings.check_lasting(self.path, self.db.fact("lasting", {}))
        return settings

    @property
    def space(self) -> "Space":
        if self.settings.space is None:
            raise VenustasError(
                "this study holds your own pictures, which have no weights to vary and no mesh; "
                "carry its taste to forms with `venustas init NEW --taste-from STUDY`"
            )
        return self.settings.space

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The one lock for work that grows the library or searches. It dies with its process."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / "job.lock", is_singleton=True)
        try:
            lock.acquire(timeout=0.5)  # `is_busy` takes it for a moment
        except Timeout:
            raise VenustasError(f"another job is running on {self.path}; stop it or wait") from None
        try:
            yield
        finally:
            lock.release()

    def is_busy(self) -> bool:
        """Whether some job holds the lock."""
        from filelock import FileLock, Timeout

        path = self.path / "job.lock"
        try:
            with FileLock(path, timeout=0) if path.exists() else nullcontext():
                return False
        except Timeout:
            return True
        except OSError:  # no job can run in a folder that cannot be written
            return False

    def ids(self, where: str = "1") -> list[str]:
        """Forms' ids in the order of their arrival. `where` is SQL of our own, never a user's."""
        return self.db.column(f"SELECT id FROM forms WHERE {where} ORDER BY number")

    def has(self, form: str) -> bool:
        return self.db.value("SELECT 1 FROM forms WHERE id = ?", form) is not None

    def require(self, form: str) -> str:
        if not self.has(form):
            raise VenustasError(f"this study has no form {form!r}; `venustas list` shows its ids")
        return form

    def picture(self, form: str) -> Path:
        return self.path / "pictures" / f"{form}.png"

    def recipe(self, form: str) -> "Recipe":
        return self.recipes([self.require(form)])[0]

    def recipes(self, forms: Sequence[str]) -> list["Recipe"]:
        from .forms.recipes.recipe import Recipe

        cage = self.space.cage
        return [
            Recipe.from_json(json.loads(text), cage) for text in self._contents("recipe", forms)
        ]

    def inputs(self, forms: Sequence[str], kind: str = "picture") -> NDArray[Any]:
        """What a judge of that kind sees of each form: picture, maps or weights."""
        if kind != "picture" and self.settings.space is None:
            raise VenustasError(
                f"a study of your own pictures has no {kind}; use the picture input"
            )
        if kind == "weights":
            return np.array([recipe.weights for recipe in self.recipes(forms)])
        shape: tuple[int, ...] = (len(forms), *self.settings.view.input_shape)
        if kind == "picture":
            return np.frombuffer(b"".join(self._contents("input", forms)), np.uint8).reshape(shape)
        maps = b"".join(map(zlib.decompress, self._contents("maps", forms)))
        return np.frombuffer(maps, np.uint8).reshape(*shape, 5)

    def add(self, photographs: Sequence["Photograph"], origin: Origin) -> None:
        """Store forms. One that is already here keeps its picture, which may have votes."""
        new = {one.id: one for one in photographs if not self.has(one.id)}.values()
        if not new:  # the view stays free to change until there is a picture
            return
        lasting = self.settings.lasting()
        for one in new:
            write_file(self.picture(one.id), one.png)
        with self.db.writing() as db:
            self.db.set_fact("lasting", lasting)
            for one in new:
                db.execute(
                    "INSERT OR IGNORE INTO forms (id, origin) VALUES (?, ?)", (one.id, origin)
                )
                row = one.id, one.recipe, one.input.tobytes(), one.maps
                db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?, ?, ?)", row)

    def star(self, form: str, starred: bool = True) -> None:
        with self.db.writing() as db:
            db.execute("UPDATE forms SET starred = ? WHERE id = ?", (starred, self.require(form)))

    def _contents(self, column: str, forms: Sequence[str]) -> list[bytes]:
        # A few hundred at a time, so that a long read never holds up a vote.
        query = f"SELECT {column} FROM json_each(?) JOIN contents ON form = value ORDER BY key"
        chunks = (json.dumps(forms[k : k + 256]) for k in range(0, len(forms), 256))
        return [content for chunk in chunks for content in self.db.column(query, chunk)]
