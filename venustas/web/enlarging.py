"""Each form's large picture and close-up, drawn from its recipe when a page first asks for them.

The stored picture is what a vote names and what the judge learns from, and it never changes. These
two show the same form in the same view, with more pixels.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from io import BytesIO
from typing import Literal

from PIL import Image

from ..forms.rendering.closeup import close_up
from ..forms.rendering.render import render
from ..store.folder import Folder

Enlargement = Literal["large", "close"]

_LARGE_AREA = 1024 * 1024  # pixels
_CLOSE_SIDE = 640
_KEPT = 400  # about 40 MB
_QUALITY = 92


class Enlarger:
    """It has one thread to itself, so that a crowd's votes and first pictures never wait for it."""

    def __init__(self, folder: Folder) -> None:
        self._folder, self._thread = folder, ThreadPoolExecutor(1, "enlarging")
        self._jpeg = lru_cache(_KEPT)(self._drawn)

    async def jpeg(self, form: str, kind: Enlargement) -> bytes:
        return await asyncio.wrap_future(self._thread.submit(self._jpeg, form, kind))

    def _drawn(self, form: str, kind: Enlargement) -> bytes:
        recipe, view = self._folder.forms.recipe(form), self._folder.settings.view
        if kind == "close":
            pixels = close_up(recipe, view, render(recipe, view).picture, _CLOSE_SIDE)
        else:
            scale = max((_LARGE_AREA / (view.width * view.height)) ** 0.5, 1)
            large = view.resized(round(scale * max(view.width, view.height)))
            pixels = render(recipe, large).picture
        file = BytesIO()
        Image.fromarray(pixels).save(file, "JPEG", quality=_QUALITY)
        return file.getvalue()
