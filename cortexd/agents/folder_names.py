"""Finds the folder that an agent has named a project's transcripts after."""

import os

from cortexd.common.checkouts import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

_HEAD_BYTES = 2**18
_MAX_PATHS = 2000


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


def folders_mentioned(transcript: str) -> "Iterator[str]":
    """The paths in the start of a transcript, and the folders above them. One of them may be a project that is gone."""
    import re

    paths = dict.fromkeys(re.findall(r"(?:/[^/\s\"'\\]+){2,30}", text_of("/", transcript, _HEAD_BYTES)))
    return (path[: name.end()] for path in list(paths)[:_MAX_PATHS] for name in re.finditer("/[^/]+", path))
