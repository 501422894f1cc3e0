"""A little disk space that is held back, so that a daemon can start and answer on a full disk."""

import os
from contextlib import suppress

from cortexd.common.atomic_write import has_room
from cortexd.common.paths import PalacePaths

_RESERVE_BYTES = 256 * 1024


def release_if_needed(paths: PalacePaths) -> None:
    with suppress(OSError):
        if not has_room(paths.data, _RESERVE_BYTES):
            os.unlink(paths.reserve)


def renew_if_room(paths: PalacePaths) -> None:
    with suppress(OSError):
        if has_room(paths.data, 8 * _RESERVE_BYTES):
            take(paths)


def take(paths: PalacePaths) -> None:
    """Fills the reserve file as far as the disk has room."""
    with suppress(OSError), open(paths.reserve, "ab", buffering=0) as file:
        if (missing := _RESERVE_BYTES - file.tell()) > 0:
            file.write(os.urandom(missing))  # zeros would be compressed away
