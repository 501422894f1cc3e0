"""A little disk space that is held back, so that a daemon can start and answer on a full disk."""

import os
from contextlib import suppress

from cortexd.common.paths import Places
from cortexd.common.saving import has_room, write_atomically

_RESERVE_BYTES = 256 * 1024


def release_if_needed(places: Places) -> None:
    with suppress(OSError):
        if not has_room(places.data, _RESERVE_BYTES):
            os.unlink(places.reserve)


def renew(places: Places) -> None:
    with suppress(OSError):
        if not os.path.exists(places.reserve) and has_room(places.data, 8 * _RESERVE_BYTES):
            write_atomically(places.reserve, os.urandom(_RESERVE_BYTES))  # zeros would be compressed away
