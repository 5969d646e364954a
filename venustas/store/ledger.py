"""Which files Venustas has exported, so that it replaces those and never a user's own.

The ledger lies outside any study, in the user's state folder, since recipes export without one.
It has a small file for each exported content, named by its SHA-256 hash, with a line for each group
that it was part of. So an export is still known after it is moved, and no longer once it is edited.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

FORMAT = 1


def note_export(path: Path, group: str = "") -> None:
    """If the ledger cannot be written, the file merely counts as the user's own."""
    with suppress(OSError):
        entry = _entry(path)
        entry.parent.mkdir(parents=True, exist_ok=True)
        if not entry.exists() or (group and group not in entry.read_text("utf-8").splitlines()):
            with entry.open("a", encoding="utf-8") as file:
                file.write(group and group + "\n")


def is_export(path: Path, group: str = "") -> bool:
    """Whether Venustas wrote exactly this content, and as part of `group` if one is given."""
    with suppress(OSError):
        groups = _entry(path).read_text("utf-8").splitlines()
        return not group or group in groups
    return False


def _entry(path: Path) -> Path:
    with path.open("rb") as file:
        name = hashlib.file_digest(file, "sha256").hexdigest()
    return user_state_path("venustas", appauthor=False) / f"exports-{FORMAT}" / name[:2] / name
