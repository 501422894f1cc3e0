"""One daemon a palace. The lock says whether it runs; the record says how to reach it."""

import fcntl
import os
import time

from cortexd.common import quick_json
from cortexd.common.errors import CortexError
from cortexd.common.paths import PalacePaths

TYPE_CHECKING = False  # hooks load this file, and must not pay for `typing`
if TYPE_CHECKING:
    from cortexd.wire import Identity

_RECORD_FORMAT = 1


def may_autostart() -> bool:
    return os.environ.get("CORTEX_AUTOSTART") != "0"


def acquire_lock(paths: PalacePaths) -> None:
    """Takes the palace's daemon lock, which is held until the process ends."""
    descriptor = os.open(paths.lock, os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(20):  # a client that is only looking holds the lock for a moment
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.025)
        else:
            os.pwrite(descriptor, f"{os.getpid():<20}\n".encode(), 0)
            return
    os.close(descriptor)
    cause = f"A daemon is already running for {paths.data} (pid {running_pid(paths)})."
    advice = "Use it, or stop it with `cortex daemon stop`."
    raise CortexError("conflict", f"{cause} {advice}")


def running_pid(paths: PalacePaths) -> int | None:
    """The daemon's pid, if its lock is held. The pid in an unlocked file may be another process's by now."""
    try:
        with open(paths.lock, "rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(lock.read())
    except (OSError, ValueError):
        pass
    return None


def write_record(paths: PalacePaths, identity: "Identity") -> None:
    from cortexd.common.atomic_write import write_atomically

    write_atomically(paths.daemon_record, quick_json.dumps({"format": _RECORD_FORMAT, **identity}))


def read_record(paths: PalacePaths) -> "Identity | None":
    try:
        with open(paths.daemon_record, "rb") as file:
            record = quick_json.loads(file.read())
        # A palace that was copied brings along the record of the original's daemon.
        if not os.path.samefile(record["home"], paths.data):
            return None
        return {"pid": record["pid"], "version": record["version"], "home": record["home"], "socket": record["socket"]}
    except (OSError, ValueError, KeyError, TypeError):
        return None
