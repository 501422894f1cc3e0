"""The `sync` commands, and the thread that syncs whenever the folder or the palace has changed."""

import os
import socket
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import closing, suppress

import structlog

from cortexd import wire
from cortexd.common.atomic_write import storage_errors, write_atomically
from cortexd.common.errors import CortexError
from cortexd.common.paths import is_within, printable
from cortexd.common.progress import ProgressCallback, no_progress
from cortexd.history import backup_service
from cortexd.palace import Palace
from cortexd.store import sync_mark, wing_moves, wings
from cortexd.store.database import delete_files
from cortexd.sync import folder, reading, replica, status
from cortexd.sync.reconciling import Outcome
from cortexd.sync.replica import KEPT_OUT, Member, Replica
from cortexd.sync.rounds import Machine
from cortexd.wings.service import check_known

log = structlog.get_logger()
_LOOK_EVERY_SECONDS = 2
_RETRY_SECONDS = 30
_STOP_SECONDS = 5
_NOTICES_KEPT = 20


class Syncer:
    def __init__(self, palace: Palace) -> None:
        self._palace, self._paths = palace, palace.paths
        self._lock = threading.RLock()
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

    def _check_member(self) -> None:
        if not self._paths.is_synced():
            advice = "Run `cortex sync init DIR` on the first machine, and `cortex sync join DIR` on the others."
            raise CortexError("not_found", f"This machine does not sync. {advice}")

    def _opened(self) -> Machine:
        with self._lock:
            self._check_member()
            if self._machine is None:
                self._machine = Machine(self._palace)
            return self._machine

    def start(self) -> None:
        self._is_started = True
        if self._paths.is_synced() and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._watch, name="sync", daemon=True)
            self._thread.start()

    def begin_stopping(self) -> None:
        self._stopping.set()

    def stop(self) -> None:
        self._stopping.set()
        # A round may be waiting for a lock that the caller holds. It then fails on the closed store.
        if self._lock.acquire(timeout=_STOP_SECONDS):
            try:
                if machine := self._machine:
                    with closing(machine), suppress(CortexError):  # so that the next start need not compare everything
                        machine.capture(self._unless_stopping(no_progress))
            finally:
                self._lock.release()

    def _watch(self) -> None:
        """It looks rather than listens, since drives come and go, and network folders send no events."""
        retry_at = 0.0
        while not self._stopping.wait(_LOOK_EVERY_SECONDS):
            with self._lock:
                if self._stopping.is_set() or not self._paths.is_synced() or self._palace.store.damage:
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
                    cause = f"Sync hit a bug ({type(error).__name__}). `cortex daemon logs` has the details."
                    self._note(CortexError("internal", cause))

    def _has_news(self) -> bool:
        if self.problem and self._machine is None:
            return False
        machine = self._opened()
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

    def _round(self, progress: ProgressCallback, *, may_be_empty: bool = False) -> wire.Synced:
        outcome, sent = self._run(progress, may_be_empty=may_be_empty)
        return status.of_round(self.status_with_news(), outcome, sent)

    def _run(self, progress: ProgressCallback, *, may_be_empty: bool = False) -> tuple[Outcome, int]:
        machine = self._opened()
        try:
            self._files_seen = machine.exchange.folder.files()
            outcome, sent = machine.run(self._unless_stopping(progress), may_be_empty=may_be_empty)
        except CortexError as error:
            self._note(error)
            raise
        self.problem = None
        return outcome, sent

    def follow_up(self) -> list[str]:
        """Passes on a purge, an undo or a rollback before its caller gets an answer. Returns notices."""
        with self._lock:
            if not self._paths.is_synced():
                return []
            try:
                return self._round(no_progress)["notices"]
            except CortexError as error:
                return [f"Your other machines do not know of this yet. {error.as_a_notice}"]

    def sync(self, progress: ProgressCallback, *, resend: bool = False) -> wire.Synced:
        with self._lock:
            if resend:
                self._opened().exchange.resend_all()
            return self._round(progress, may_be_empty=resend)

    def status(self) -> wire.SyncStatus:
        machine = self._machine or (self._opened() if self._paths.is_synced() else None)
        return status.of_machine(self._palace, machine, self.problem) if machine else status.of_none()

    def status_with_news(self) -> wire.SyncStatus:
        """The status for a user, who gets each notice of the daemon's own rounds once."""
        found = self.status()
        with suppress(IndexError):
            while True:
                found["notices"].append(self._unseen.popleft())
        return found

    def init(
        self, path: str, name: str | None, kept_out: Sequence[str], progress: ProgressCallback
    ) -> wire.SyncStarted:
        with self._lock:
            self._check_new_folder(path)
            with self._palace.store.read() as db:
                for wing in kept_out:
                    check_known(db, wing)
            with storage_errors(printable(path)):
                if folder.files_in(path):
                    advice = "Run `cortex sync join` with its key, or choose another folder."
                    raise CortexError("conflict", f"{printable(path)} is a sync folder already. {advice}")
                os.makedirs(path, exist_ok=True)
            key = folder.new_key()
            self._enter(Member(path, folder.new_machine(), name or _host(), kept_out=list(kept_out)), key)
            try:
                result = self._round(progress, may_be_empty=True)
            except CortexError:  # nobody has seen the key, so nobody could ever read what was written
                with suppress(CortexError, OSError):
                    for file in (sync_folder := folder.SyncFolder(path, key)).files():
                        sync_folder.delete(file)
                self._forget_membership()
                raise
            return {**result, "key": key}

    def join(
        self, path: str, key: str, name: str | None, kept_out: Sequence[str], progress: ProgressCallback
    ) -> wire.Synced:
        with self._lock:
            self._check_new_folder(path)
            sync_folder = folder.SyncFolder(path, key)
            files = sync_folder.files()
            is_right, is_wrong = any(map(sync_folder.has_its_key, files)), any(map(sync_folder.has_another_key, files))
            if not (is_right or is_wrong):
                advice = (
                    "Wait until the first machine's files have come, or run `cortex sync init` if this is the first."
                )
                raise CortexError("not_found", f"{printable(path)} holds no sync files. {advice}")
            if not is_right:
                advice = "Nothing was changed. Give the key that `cortex sync init` showed for this folder."
                raise CortexError("invalid", f"That is the wrong key for {printable(path)}. {advice}")
            backup_service.before_bulk_work(self._palace, "sync")
            member = Member(path, folder.new_machine(), name or _host(), is_first=False, kept_out=list(kept_out))
            self._enter(member, key.strip().lower())
            result = self._round(progress)
            with self._palace.store.read() as db:
                unknown = [wing for wing in kept_out if not wing_moves.exists(db, wing)]
            result["notices"] += [
                f"There is no wing {wing!r} here. One of that name will stay out." for wing in unknown
            ]
            return result

    def _check_new_folder(self, path: str) -> None:
        if self._paths.is_synced():
            advice = "`cortex sync status` shows where. To change the folder, run `cortex sync leave` first."
            raise CortexError("conflict", f"This machine syncs already. {advice}")
        if is_within(self._paths.data, path) or is_within(path, self._paths.data):
            cause = f"{printable(path)} and the palace overlap, so the carrier could get the key and the store."
            raise CortexError("invalid", f"{cause} Choose a folder of its own.")
        if os.path.lexists(path) and not os.path.isdir(path):
            raise CortexError("invalid", f"{printable(path)} is not a folder. Give one.")

    def _enter(self, member: Member, key: str) -> None:
        """The key's file is written last: it is what makes a machine a member."""
        with storage_errors(self._paths.data):
            delete_files(self._paths.sync)
            with closing(Replica(self._paths.sync, is_new=True)) as new, new.write() as state:
                member.save(state)
            with self._palace.store.write() as db:
                sync_mark.put(db, 0)
            write_atomically(self._paths.sync_key, f"{key}\n".encode())
        if self._is_started:
            self.start()

    def _forget_membership(self) -> None:
        with storage_errors(self._paths.data):
            os.unlink(self._paths.sync_key)
            if machine := self._machine:
                machine.close()
            self._machine = self._files_seen = self.problem = None
            delete_files(self._paths.sync)
        with self._palace.store.write() as db:
            reading.watch(db, None)

    def leave(self, progress: ProgressCallback) -> wire.Synced:
        with self._lock:
            self._check_member()
            sent, notices = 0, []
            try:
                sent = self._round(progress)["sent"]
                with self._opened().transaction() as (_, member):
                    member.gone, member.has_news = [*member.gone, member.machine], True
                self._opened().exchange.send(lambda _done, _total: None)
            except CortexError as error:
                notices = [
                    f"The other machines could not be told, and may lack this one's last changes. {error.as_a_notice}"
                ]
            self._forget_membership()
            return status.of_leaving(sent, notices)

    def give_up(self, other: str, progress: ProgressCallback) -> wire.Synced:
        """Gives up a machine that is lost. This one takes over its files, so that later purges reach them."""
        with self._lock, self._opened().transaction() as (_, member):
            names = {one: member.name_of(one) for one in member.heard if one not in (member.machine, *member.gone)}
            meant = [one for one, name in names.items() if other in (one, name)]
            if len(meant) != 1:
                cause = f"{'Several other machines are' if meant else 'No other machine is'} called {other!r}."
                raise CortexError(
                    "ambiguous" if meant else "not_found", f"{cause} `cortex sync status` shows their ids."
                )
            member.gone, member.has_news = [*member.gone, *meant], True
        return {**self.sync(progress), "summary": f"Took over the files of {names[meant[0]]}, which has left"}

    def exclude(self, wing: str) -> wire.Synced:
        with self._lock, self._palace.store.read() as db, self._opened().transaction() as (_, member):
            check_known(db, wing)
            member.kept_out = sorted({*member.kept_out, wing})
        return status.of_excluding(self.status(), wing)

    def include(self, wing: str, progress: ProgressCallback) -> wire.Synced:
        with self._lock:
            with self._palace.store.read() as db, self._opened().transaction() as (state, member):
                staying = [one for one in member.kept_out if one not in wings.names_of(db, wing)]
                if staying == member.kept_out:
                    raise CortexError(
                        "not_found", f"The wing {wing!r} is not kept out. `cortex sync status` names those."
                    )
                member.kept_out = staying
                replica.wake(state, KEPT_OUT)
            self._opened().compare_all()
            return {**self._round(progress), "summary": f"The wing {wing} syncs again"}


def _host() -> str:
    return printable(socket.gethostname()).removesuffix(".local")
