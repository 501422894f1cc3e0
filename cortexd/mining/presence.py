"""Tells a source that is unreachable for now, such as an unmounted disk, from files that were deleted."""

import os

from cortexd.store.sources import SourceRow


def anchor(source: SourceRow) -> str:
    return source.path if source.is_folder else os.path.dirname(source.path)


def identity(source: SourceRow) -> str | None:
    return identity_of(anchor(source))


def identity_of(folder: str) -> str | None:
    """The device and inode of a folder, or None if it cannot be reached."""
    try:
        info = os.stat(f"{folder}/.")
    except OSError:
        return None
    return f"{info.st_dev}:{info.st_ino}"


def is_unreachable(source: SourceRow) -> bool:
    """Whether a source was missing at the last scan, or cannot be reached now."""
    return source.missing or identity(source) is None


def is_empty(source: SourceRow) -> bool:
    try:
        with os.scandir(anchor(source)) as entries:
            return next(entries, None) is None
    except OSError:
        return True


def is_missing(source: SourceRow, known_files: int, *, saw_deletions: bool) -> bool:
    """Whether a source counts as missing. An empty folder does, unless we saw that same folder being emptied."""
    now = identity(source)
    if now is None:
        return True
    if not known_files or not is_empty(source):
        return False
    return source.missing or now != source.identity or (known_files > 1 and not saw_deletions)
