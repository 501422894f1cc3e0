"""Replaces a damaged store: from a backup, or from what it still holds. The damaged file is kept."""

import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.paths import PalacePaths
from cortexd.common.phrases import counted
from cortexd.history import backup_service, rollback
from cortexd.store import drafts, drawers, operations, purges, sync_mark
from cortexd.store.backups.repository import BackupRepository
from cortexd.store.migrations import MIGRATIONS
from cortexd.store.salvage import Salvaged, salvage
from cortexd.store.store import Clock, only_id


@dataclass(frozen=True)
class Recovery:
    paths: PalacePaths
    backups: BackupRepository
    clock: Clock
    palace_closed: Callable[[], AbstractContextManager[None]]
    """A context that closes the palace if it is open, and opens it afterwards."""

    def roll_back(self, prefix: str | None, *, dry_run: bool) -> wire.RolledBack:
        with self.backups.lock:
            point = rollback.RestorePoint.of_backup(self.backups.verified(self._backup_meant(prefix)))
            result = point.result(dry_run=dry_run)
            with backup_service.restored(self.paths, self.backups, point.id) as draft:
                result["restored"] = drawers.count(draft)
                result["notices"] = [
                    f"The store is damaged, so what came after {result['timestamp']} cannot be listed. "
                    f"It stays in the damaged file, in {self.paths.damaged}.",
                    *rollback.remining_notice(draft),
                ]
                if not dry_run:
                    result["set_aside"] = self._install(draft, "rollback", result["summary"])
        return result

    def _backup_meant(self, prefix: str | None) -> str:
        if prefix is not None:
            hint = f"The store is damaged, so only a backup can be restored. {backup_service.LIST_HINT}"
            return only_id(backup_service.ids_starting(self.backups, prefix), prefix, "backup", hint)
        if newest := self.backups.newest_in_force():
            return newest.id
        advice = "`cortex health --repair` keeps what can still be read."
        raise CortexError("not_found", f"The store is damaged, and there is no good backup. {advice}")

    def repair(self) -> str | None:
        """Rebuilds the store, and says what it did. None if only a rollback can help, which is the user's decision."""
        with self.backups.lock, drafts.draft(self.paths) as draft:
            salvaged = salvage(self.paths.store, draft, self.backups, purges.load(self.paths.purged).matcher())
            if salvaged is None:
                if self.backups.newest_good():
                    return None
                drafts.fill(draft, len(MIGRATIONS), [])
            account = _account(salvaged, drawers.count(draft))
            folder = self._install(draft, "repair", account)
        return f"{account}. The damaged file is in {folder}." if folder else f"{account}."

    def _install(self, draft: sqlite3.Connection, kind: str, summary: str) -> str | None:
        draft.execute("BEGIN")
        rollback.keep_purges(self.paths, draft)
        sync_mark.clear(draft)
        operations.note(draft, kind, summary, int(self.clock()), started_from=None)
        draft.commit()
        if kind == "rollback":
            rollback.save_the_outcome(self.backups, draft)
        draft.close()
        with self.palace_closed():
            return drafts.replace_store(self.paths)


def _account(salvaged: Salvaged | None, count: int) -> str:
    if salvaged is None:
        return "Started an empty store, since nothing of the old one could be read and there is no good backup"
    rebuilt = f"Rebuilt the store with {counted(count, 'drawer')}"
    spares = f"history and the backup {salvaged.backup}" if salvaged.backup else "history"
    gaps = f"unreadable rows were taken from {spares}, and any that are not there are lost"
    outcomes = {
        "mended from a backup or history": salvaged.mended.exact,
        "put back to an older copy": salvaged.mended.older,
        "left out for want of a copy": salvaged.mended.lost,
    }
    rows = [f"{counted(count, 'damaged row')} {outcome}" for outcome, count in outcomes.items() if count]
    reading = [gaps] if not salvaged.is_whole else [] if rows else ["every row could be read"]
    rereading = ["watched files are read again, and `cortex mine` reads any others"] if salvaged.has_gaps else []
    return "; ".join([rebuilt, *reading, *rows, *rereading])
