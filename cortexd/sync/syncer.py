"""Runs the rounds of a palace, one at a time: on request, and whenever the folder or the palace has changed."""

import threading
import time
from collections import deque
from contextlib import closing, suppress

import structlog

from cortexd import wire
from cortexd.common.errors import CortexError, bug_in_the_daemon
from cortexd.common.progress import ProgressCallback, no_progress
from cortexd.palace import Palace
from cortexd.sync import folder, status
from cortexd.sync.reconciling import Outcome
from cortexd.sync.rounds import Machine

log = structlog.get_logger()
_LOOK_EVERY_SECONDS = 2
_RETRY_SECONDS = 30
_STOP_SECONDS = 5
_NOTICES_KEPT = 20


class Syncer:
    def __init__(self, palace: Palace) -> None:
        self.palace, self._paths = palace, palace.paths
        self.lock = threading.RLock()
        """Taken before any lock of the palace."""
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None
        self._is_started = False
        self._machine: Machine | None = None
        self._files_seen: list[folder.FolderFile] | None = None
        self._unseen: deque[str] = deque(maxlen=_NOTICES_KEPT)
        """The notices of rounds that nobody had asked for."""
        self.problem: CortexError | None = None
        """Why the last round failed."""

    def check_member(self) -> None:
        if not self._paths.is_synced():
            advice = "Run `cortex sync init DIR` on the first machine, and `cortex sync join DIR` on the others."
            raise CortexError("not_found", f"This machine does not sync. {advice}")

    def opened(self) -> Machine:
        with self.lock:
            self.check_member()
            if self._machine is None:
                self._machine = Machine(self.palace)
            return self._machine

    def close_machine(self) -> None:
        if machine := self._machine:
            machine.close()
        self._machine = self._files_seen = self.problem = None

    def start(self) -> None:
        self._is_started = True
        self.wake()

    def wake(self) -> None:
        """Starts the thread in a daemon whose machine syncs."""
        if self._is_started and self._paths.is_synced() and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._watch, name="sync", daemon=True)
            self._thread.start()

    def begin_stopping(self) -> None:
        self._stopping.set()

    def stop(self) -> None:
        self._stopping.set()
        # A round may be waiting for a lock that the caller holds. It then fails on the closed store.
        if self.lock.acquire(timeout=_STOP_SECONDS):
            try:
                if machine := self._machine:
                    with closing(machine), suppress(CortexError):  # so that the next start need not compare everything
                        machine.capture(self._unless_stopping(no_progress))
            finally:
                self.lock.release()

    def _watch(self) -> None:
        """It looks rather than listens, since drives come and go, and network folders send no events."""
        retry_at = 0.0
        while not self._stopping.wait(_LOOK_EVERY_SECONDS):
            with self.lock:
                if self._stopping.is_set() or not self._paths.is_synced() or self.palace.store.damage:
                    continue
                try:
                    is_due = self.problem is not None and time.monotonic() > retry_at
                    if is_due or self._has_news():
                        retry_at = time.monotonic() + _RETRY_SECONDS
                        self._unseen.extend(self._run(no_progress)[0].notices)
                except CortexError as error:
                    self._note(error)
                except Exception as error:
                    log.exception("sync_failed")
                    self._note(bug_in_the_daemon(error))

    def _has_news(self) -> bool:
        if self.problem and self._machine is None:
            return False
        machine = self.opened()
        return machine.exchange.folder.files() != self._files_seen or (machine.has_changes() and not self.problem)

    def _note(self, problem: CortexError) -> None:
        if str(problem) != str(self.problem):
            log.warning("sync_waits", cause=problem.message)
        self.problem = problem

    def _unless_stopping(self, progress: ProgressCallback) -> ProgressCallback:
        def report(phase: str, done: int, total: int) -> None:
            if self._stopping.is_set():
                raise CortexError("unavailable", "The daemon is stopping. The sync goes on at its next start.")
            progress(phase, done, total)

        return report

    def _run(self, progress: ProgressCallback, *, may_be_empty: bool = False) -> tuple[Outcome, int]:
        machine = self.opened()
        try:
            self._files_seen = machine.exchange.folder.files()
            outcome, sent = machine.run(self._files_seen, self._unless_stopping(progress), may_be_empty=may_be_empty)
        except CortexError as error:
            self._note(error)
            raise
        self.problem = None
        return outcome, sent

    def follow_up(self) -> list[str]:
        """Passes on a purge, an undo or a rollback before its caller gets an answer. Returns notices."""
        with self.lock:
            if not self._paths.is_synced():
                return []
            try:
                return self.sync(no_progress)["notices"]
            except CortexError as error:
                return [f"Your other machines do not know of this yet. {error.as_a_notice}"]

    def sync(self, progress: ProgressCallback, *, resend: bool = False) -> wire.Synced:
        with self.lock:
            if resend:
                self.opened().exchange.resend_all()
            outcome, sent = self._run(progress, may_be_empty=resend)
            return status.of_round(self.status_with_news(), outcome, sent)

    def status(self) -> wire.SyncStatus:
        machine = self._machine or (self.opened() if self._paths.is_synced() else None)
        return status.of_machine(self.palace, machine, self.problem) if machine else status.of_none()

    def status_with_news(self) -> wire.SyncStatus:
        """The status for a user, who gets each notice of the daemon's own rounds once."""
        found = self.status()
        with suppress(IndexError):
            while True:
                found["notices"].append(self._unseen.popleft())
        return found
