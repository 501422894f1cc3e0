"""Finds the folder that an agent has named a project's transcripts after."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def dashed(path: str) -> str:
    return "".join(character if character.isascii() and character.isalnum() else "-" for character in path)


def folder_named(name: str, encoded: "Callable[[str], str]", folder: str = "/") -> str | None:
    """The path below `folder` with this encoded name. A dash may have been a slash, so each reading is tried."""
    if name and encoded(folder) == name:
        return folder
    try:
        paths = [os.path.join(folder, entry) for entry in sorted(os.listdir(folder))]
    except OSError:
        return None
    leading = (path for path in paths if f"{name}-".startswith(f"{encoded(path)}-") and os.path.isdir(path))
    deeper = (path for path in leading if encoded(path) != encoded(folder))
    return next(filter(None, (folder_named(name, encoded, path) for path in deeper)), None)
