"""One round of a machine that syncs: compare the store, read the folder, apply what came, and send."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice

from cortexd.common.atomic_write import storage_errors
from cortexd.common.errors import CortexError
from cortexd.common.progress import ProgressCallback
from cortexd.common.version import __version__
from cortexd.forgetting import purging
from cortexd.history import backup_service
from cortexd.palace import Palace
from cortexd.store import checksums, operations, purges
from cortexd.store.database import IN_LIST, as_list, column, scalar
from cortexd.sync import applying, capturing, graves, reading, replica, restoring
from cortexd.sync.entries import GRAVE, HERE, PURGED, STATE
from cortexd.sync.exchange import Exchange, take_a_new_id
from cortexd.sync.folder import FolderFile, SyncFolder
from cortexd.sync.projects import FOLDER, FOLDERS
from cortexd.sync.reading import ITEM
from cortexd.sync.reconciling import Outcome, Reconciler
from cortexd.sync.replica import DUE, Member, Replica

_BATCH = 1000
"""Entries to a transaction, so that a hook never waits long for the store."""


class Machine:
    """This palace as a member of a sync folder. One thread at a time may use it."""

    def __init__(self, palace: Palace) -> None:
        self._palace = palace
        with storage_errors(palace.paths.sync_key), open(palace.paths.sync_key, errors="replace") as file:
            key, key_file = file.read(), os.fstat(file.fileno()).st_ino
        self.replica = Replica(palace.paths.sync, is_new=False)
        self._touched: dict[str, None] = {}
        self._purged, self._purges_read = set[str](), ""
        self._outcome = Outcome()
        self._is_unsure = True
        """Whether the store may have changed unwatched: before this start, or in a round that failed."""
        with self.transaction() as (state, member):
            folder = SyncFolder(member.folder, key)
            if member.key_file not in (0, key_file):
                take_a_new_id(state, member)
            member.key_file = key_file
        self.exchange = Exchange(folder, self.transaction, palace.store.now)
        with palace.store.write() as db:
            reading.watch(db, lambda name: self._touched.setdefault(name))

    def close(self) -> None:
        self.replica.close()

    @contextmanager
    def transaction(self) -> Iterator[tuple[sqlite3.Connection, Member]]:
        with self.replica.write() as state:
            member = Member.load(state)
            yield state, member
            member.save(state)

    @contextmanager
    def _reconciling(self) -> Iterator[Reconciler]:
        palace = self._palace
        try:
            with palace.miner.lock, palace.store.write() as db, self.transaction() as (state, member):
                yield Reconciler(db, state, member, self._touched, self._purged, palace.store.now(), self._outcome)
        except BaseException:
            self.compare_all()
            raise

    def compare_all(self) -> None:
        """Has the next round compare everything."""
        self._is_unsure, self._purges_read = True, ""
        with suppress(CortexError), self.transaction() as (_, member):
            member.captured = ""

    def _purge_stamp(self) -> str:
        with suppress(FileNotFoundError):
            info = os.stat(self._palace.paths.purged)
            return f"{info.st_ino}:{info.st_mtime_ns}:{info.st_size}"
        return ""

    def has_changes(self) -> bool:
        return bool(self._touched) or self._is_unsure or self._purge_stamp() != self._purges_read

    def run(
        self, files: list[FolderFile], progress: ProgressCallback, *, may_be_empty: bool = False
    ) -> tuple[Outcome, int]:
        """Returns what came, and how many entries were sent. Without the folder it still keeps the replica current."""
        self._outcome = Outcome()
        self.capture(progress)
        self._wipe_if_due()
        self.exchange.check_reachable(files, may_be_empty=may_be_empty)
        self._outcome.notices += [f"{name} was damaged, and is sent again." for name in self.exchange.check_own(files)]
        self.exchange.receive(files, partial(progress, "reading"))
        self._apply(progress)
        self.capture(progress)
        self._wipe_if_due()
        if self._outcome.has_moved_wings:
            self._palace.on_sources_changed(True)
        return self._outcome, self.exchange.send(partial(progress, "writing"))

    def capture(self, progress: ProgressCallback) -> None:
        is_done, total = False, 0
        while not is_done:
            with self._reconciling() as both:
                is_done = self._capture_some(both)
            total = max(total, len(self._touched))
            progress("comparing", total - len(self._touched), total)

    def _capture_some(self, both: Reconciler) -> bool:
        """Does one batch of what the store's changes call for, and returns whether that was all."""
        db, member = both.db, both.member
        if self._is_unsure and member.captured != _stamp(db):
            checksums.check(db)  # or a changed byte would pass for an edit
            self._touched |= dict.fromkeys(column(both.state, f"SELECT name FROM entries WHERE NOT ({FOLDERS})"))
            self._touched |= dict.fromkeys([*reading.all_names(db), FOLDER])
        self._is_unsure = False
        if (stamp := self._purge_stamp()) != self._purges_read:
            listed = purges.load(self._palace.paths.purged)
            self._purged.clear()
            self._purged |= {drawer.id for drawer in listed.drawers}
            capturing.capture_purges(both, listed)
            self._purges_read = stamp
        restoring.restore_if_behind(both)
        if FOLDER in self._touched:
            restoring.restore_folders(both, member.mark)
            del self._touched[FOLDER]
        kinds = column(db, "SELECT DISTINCT kind FROM operations WHERE key > ?", [member.last_operation])
        for name in list(islice(self._touched, _BATCH)):
            del self._touched[name]
            capturing.capture(both, name, kinds)
        if self._touched:
            return False
        self._touched.clear()  # or it would keep the room of its fullest moment
        member.captured, member.last_operation = _stamp(db), scalar(db, "SELECT max(key) FROM operations") or 0
        return True

    def _apply(self, progress: ProgressCallback) -> None:
        with self.replica.read() as state:
            total = scalar(state, f"SELECT count(*) FROM entries WHERE {DUE}")
        if not total:
            return
        if is_bulk := total > _BATCH:
            backup_service.before_bulk_work(self._palace, "sync")
        self._apply_purges(progress)
        done, is_left = 0, True
        while is_left:
            with self._reconciling() as both:
                if self._capture_some(both):
                    is_left = applying.apply_batch(both, _BATCH, is_bulk=is_bulk)
                    done += _BATCH
            progress("storing", min(done, total), total)

    def _apply_purges(self, progress: ProgressCallback) -> None:
        """Runs the purges that have come before their entries count as applied. Takes back those that were lifted."""
        with self.replica.read() as state:
            due = [(one, one.latest.values()) for one in replica.select(state, f"{DUE} AND has_a_purge")]
        if returning := {one.id for one, values in due if one.entry.is_purged and values[STATE] == HERE}:
            purging.lift_ids(self._palace, returning)
        going = {one.id: values[GRAVE] for one, values in due if values[STATE] == PURGED and one.id not in self._purged}
        if going:
            marks = [graves.as_purged(item_id, grave) for item_id, grave in going.items()]
            statements = {mark for grave in going.values() for mark in grave.get("marks", [])[1:]}
            purging.purge_as_elsewhere(self._palace, marks, statements, progress)

    def _wipe_if_due(self) -> None:
        """After a purge, leaves nothing of its text in the replica."""
        with self.transaction() as (state, member):
            if not member.is_unwiped:
                return
            cut = as_list(ITEM + cut.id for cut in purges.load(self._palace.paths.purged).cuts)
            sql = f"UPDATE entries SET theirs = '{{}}' WHERE name {IN_LIST} OR name GLOB 'link/*' OR name GLOB 'work/*'"
            state.execute(sql, [cut])
        self.replica.wipe_free_space()
        with self.transaction() as (_, member):
            member.is_unwiped, member.is_erasing = False, True


def _stamp(db: sqlite3.Connection) -> str:
    """What changes with any row that travels, and with an upgrade, which may change rows before they are watched."""
    return f"{__version__} {operations.revision(db)} {scalar(db, 'SELECT count(*) FROM wings')}"
