"""What a hook does when no daemon answers: it keeps the event, and starts one without waiting."""

import errno
import fcntl
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from cortexd.agents import inbox, records
from cortexd.client import quick_call
from cortexd.common import tallies
from cortexd.common.errors import CortexError
from cortexd.common.instance import read_record
from cortexd.common.paths import PalacePaths

_SECONDS_AFTER_A_FAILED_START = 10
_RETRY_SECONDS = 1


def keep_for_later(
    paths: PalacePaths, event: dict[str, object], event_id: str, when: float, *, start_daemon: bool
) -> None:
    paths.create()
    kept, is_kept = inbox.QueuedEvent(records.without_private_edit(event), event_id, when), True
    try:
        if records.moment_of(event) != "call":
            is_kept = _has_put_or_sent(paths, kept)
        elif not records.edited_file(event):  # the command runs now, so a later check would be of no use
            tallies.add(paths, tallies.UNCHECKED)
    finally:
        if start_daemon and not _has_just_failed(paths):
            _start_in_the_background(paths)
    if not is_kept:
        keep_trying(lambda: _has_put_or_sent(paths, kept))


def _has_put_or_sent(paths: PalacePaths, kept: inbox.QueuedEvent) -> bool:
    return has_put(paths, kept) or _has_sent(paths, kept)


def has_put(paths: PalacePaths, kept: inbox.QueuedEvent) -> bool:
    """Queues an event, unless the disk is full."""
    try:
        inbox.put(paths, kept)
    except CortexError as error:
        if getattr(error.__cause__, "errno", None) not in (errno.ENOSPC, errno.EDQUOT):
            raise
        return False
    return True


def _has_sent(paths: PalacePaths, kept: inbox.QueuedEvent) -> bool:
    """Hands an event to the daemon, which holds it in memory until there is room."""
    with suppress(OSError, ValueError):
        if record := read_record(paths):
            params = {"event": kept.event, "id": kept.id, "happened_at": kept.time}
            return "result" in quick_call.call(record["socket"], "hook", params, time.time() + _RETRY_SECONDS)
    return False


def keep_trying(is_done: Callable[[], bool]) -> None:
    """Declares the hook's time up, so that the agent goes on, and tries again in the background."""
    if signal.getsignal(signal.SIGALRM) != signal.SIG_DFL:
        signal.raise_signal(signal.SIGALRM)
    while not is_done():
        time.sleep(_RETRY_SECONDS)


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
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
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
