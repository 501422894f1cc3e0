"""Tells a source that is unreachable for now, such as an unmounted disk, from files that were deleted."""

import os

from cortexd.store.sources import Source


def anchor(source: Source) -> str:
    return source.path if source.is_folder else os.path.dirname(source.path)


def identity(source: Source) -> str | None:
    """Of the source's folder. None if there is no folder to look into."""
    try:
        info = os.stat(f"{anchor(source)}/.")
    except OSError:
        return None
    return f"{info.st_dev}:{info.st_ino}"


def is_away(source: Source) -> bool:
    """For reports: missing at the last scan, or unreachable since."""
    return source.missing or identity(source) is None


def is_hollow(source: Source) -> bool:
    try:
        with os.scandir(anchor(source)) as entries:
            return next(entries, None) is None
    except OSError:
        return True


def is_missing(source: Source, known_files: int, *, saw_deletions: bool) -> bool:
    """An empty folder counts as missing unless it is the same folder, and we saw it being emptied."""
    now = identity(source)
    if now is None:
        return True
    if not known_files or not is_hollow(source):
        return False
    return source.missing or now != source.identity or (known_files > 1 and not saw_deletions)
