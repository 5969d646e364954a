"""study.toml as plain data. This loads no heavy library, since every command checks its format."""

import tomllib
from pathlib import Path
from typing import Any

from ..forms.errors import VenustasError, blaming
from ..forms.io.textfile import check_format, read_text

FORMAT = 3  # a study is written in the earliest format that can hold it
FILE_NAME = "study.toml"
MAX_BYTES = 10**6


def read_settings(folder: Path) -> dict[str, Any]:
    text = read_text(folder / FILE_NAME, MAX_BYTES)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise VenustasError(f"{folder / FILE_NAME}: this is not valid TOML: {error}") from None


def refuse_newer(folder: Path) -> None:
    try:
        data = read_settings(folder)
    except VenustasError:  # a damaged file must not stand between people and their votes
        return
    with blaming(folder / FILE_NAME):
        check_format(data, FORMAT)
