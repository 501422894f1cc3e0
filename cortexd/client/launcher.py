"""Starts and stops the daemon. Imported only when that is needed."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

from cortexd.client import service_manager
from cortexd.client.connection import Connection
from cortexd.common.errors import CortexError
from cortexd.common.file_lock import exclusively
from cortexd.common.instance import read_record, running_pid
from cortexd.common.paths import PalacePaths
from cortexd.common.version import is_older

_START_SECONDS = 60
_STOP_SECONDS = 20


def _wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not (met := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return met


def _is_listening(paths: PalacePaths) -> bool:
    record = read_record(paths)
    try:
        Connection(record["socket"] if record else "").close()
    except OSError:
        return False
    return True


def ensure_running(paths: PalacePaths) -> bool:
    """Start the daemon, or replace one that is older than this client. False if all was well already."""
    with exclusively(paths, paths.start_lock):  # of many clients, one starts it and the others find it running
        return bring_up(paths)


def bring_up(paths: PalacePaths) -> bool:
    """As `ensure_running`, for a caller that holds the start lock."""
    _let_settle(paths)
    if _is_current(paths):
        return False
    _stop(paths)
    if service_manager.start(paths):
        _wait_until(lambda: _is_listening(paths), _STOP_SECONDS)
    # A service that still names an older installation is passed over, or each client would restart it.
    if not _is_current(paths):
        _stop(paths)
        _spawn(paths)
    return True


def _let_settle(paths: PalacePaths) -> None:
    """Waits while a daemon holds the lock but does not listen, and so is starting or stopping."""
    _wait_until(lambda: running_pid(paths) is None or _is_listening(paths), _STOP_SECONDS)


def _is_current(paths: PalacePaths) -> bool:
    record = read_record(paths)
    return bool(record and _is_listening(paths) and not is_older(record["version"]))


@contextmanager
def for_one_run(paths: PalacePaths) -> Iterator[None]:
    """If no daemon runs, starts one that leaves after `dmn_run`, once its clients have. The block must disconnect."""
    with exclusively(paths, paths.start_lock):
        _let_settle(paths)
        if is_ours := running_pid(paths) is None:
            _spawn(paths, "--for-one-run")
        pid = running_pid(paths)
    try:
        yield
    finally:
        if is_ours and pid:
            _wait_until(lambda: _is_gone(pid), _STOP_SECONDS)


def _spawn(paths: PalacePaths, *options: str) -> None:
    # The caller may be a service itself; its notices to systemd are not ours to send.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("NOTIFY_", "WATCHDOG_"))}
    if not paths.is_default:
        environment["CORTEX_HOME"] = paths.data
    flags = os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
    with open(os.open(paths.start_log, flags, 0o600), "rb") as output:
        daemon = subprocess.Popen(
            [sys.executable, "-P", "-X", "utf8", "-m", "cortexd.daemon", "--quiet", *options],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd="/",
            env=environment,
            start_new_session=True,
        )
        threading.Thread(target=daemon.wait, daemon=True).start()  # a long-lived caller keeps no zombie
        _wait_until(lambda: _is_listening(paths) or daemon.returncode is not None, _START_SECONDS)
        # Ours gives way to one that was started by other means at the same moment.
        if not _wait_until(lambda: _is_listening(paths), 5 if running_pid(paths) else 0):
            output.seek(0)
            said = output.read().decode(errors="replace").strip().rpartition("\n")[2].removeprefix("cortexd: ")
            raise CortexError("unavailable", f"The daemon did not start. {said or f'See {paths.log}.'}")


def stop(paths: PalacePaths) -> int | None:
    """Stops the daemon. Returns its pid once the process is gone, or None if none ran."""
    # A hook may have left a start under way. Without the lock's file there is none, and no palace is made.
    with exclusively(paths, paths.start_lock) if os.path.exists(paths.start_lock) else nullcontext():
        return _stop(paths)


def _stop(paths: PalacePaths) -> int | None:
    pid = running_pid(paths)
    if pid is None:
        return None
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            if running_pid(paths) == pid:
                os.kill(pid, number)
                os.kill(pid, signal.SIGCONT)  # a suspended process would never see the first
        if _wait_until(lambda: running_pid(paths) != pid, _STOP_SECONDS):
            _wait_until(lambda: _is_gone(pid), 2)  # the lock goes a moment before the process
            return pid
    raise CortexError("unavailable", f"The daemon (pid {pid}) cannot be stopped. It may be waiting on a dead disk.")


def _is_gone(pid: int) -> bool:
    try:
        os.kill(pid, 0)
        with suppress(FileNotFoundError), open(f"/proc/{pid}/stat", "rb") as stat:
            # Dead, but its parent has not collected it.
            return stat.read().rpartition(b")")[2].split()[0] == b"Z"
    except OSError:
        return True
    return False
