"""What a hook does when no daemon answers: it keeps the event, and starts one without waiting."""

import fcntl
import os
import time
from contextlib import suppress

from cortexd.agents import inbox, records
from cortexd.common import tallies
from cortexd.common.paths import PalacePaths

_SECONDS_AFTER_A_FAILED_START = 10


def keep_for_later(
    paths: PalacePaths, event: dict[str, object], event_id: str, when: float, *, start_daemon: bool
) -> None:
    paths.create()
    try:
        if records.moment_of(event) != "call":
            inbox.put(paths, inbox.QueuedEvent(records.without_private_edit(event), event_id, when))
        elif not records.edited_file(event):  # the command runs now, so a later check would be of no use
            tallies.add(paths, tallies.UNCHECKED)
    finally:
        if start_daemon and not _has_just_failed(paths):
            _start_in_the_background(paths)


def _has_just_failed(paths: PalacePaths) -> bool:
    """Whether a start failed a moment ago. With a broken config, every hook would start a daemon in vain."""
    with suppress(OSError):
        log = os.stat(paths.start_log)
        return log.st_size > 0 and abs(time.time() - log.st_mtime) < _SECONDS_AFTER_A_FAILED_START
    return False


def _start_in_the_background(paths: PalacePaths) -> None:
    lock = os.open(paths.start_lock, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return  # someone else is at it
    if os.fork():
        return
    try:
        # The child keeps the lock and nothing else: the agent waits for whoever holds the hook's output.
        os.setsid()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        os.closerange(3, lock)
        os.closerange(lock + 1, 1024)
        from cortexd.client.launcher import bring_up

        bring_up(paths)
    finally:
        os._exit(0)
