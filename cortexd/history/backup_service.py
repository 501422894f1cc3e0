"""Taking, listing, verifying and pruning backups. All but the first work on a damaged store too."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from cortexd import wire
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError
from cortexd.common.paths import PalacePaths
from cortexd.common.phrases import counted
from cortexd.common.settings import RetentionSettings
from cortexd.palace import Palace
from cortexd.store import drafts, purges
from cortexd.store.backups import changed_rows, retention
from cortexd.store.backups.manifest import BackupManifest, BadBackupError
from cortexd.store.backups.repository import BackupRepository
from cortexd.store.database import is_storage_fault
from cortexd.store.store import only_id

LIST_HINT = "`cortex backup list` lists them."


def take(palace: Palace, note: str | None = None, *, full: bool = False, trigger: str = "manual") -> wire.Backup:
    palace.accesses.save()
    with palace.backups.lock:
        palace.store.check_pages()
        with palace.store.read() as db:
            return describe(palace.backups, palace.backups.take(db, trigger, note, full=full))


def before_bulk_work(palace: Palace, trigger: str) -> wire.Backup | None:
    """Takes an automatic backup. Returns None if a good backup of the present exists already."""
    with palace.backups.lock:
        with palace.store.read() as db:
            if palace.backups.holds(db):
                return None
        taken = take(palace, trigger=trigger)
        prune(palace.backups, palace.settings.backups, palace.store.days_ago)
        return taken


def before_a_run(palace: Palace, pause: Callable[[], None]) -> BackupManifest:
    """The DMN's backup. It compares only changed rows if it can; otherwise it checks the whole file first."""
    store, backups = palace.store, palace.backups
    palace.accesses.save()
    with backups.lock:
        with store.write() as db:
            changed = changed_rows.take_and_reset(db)
        if not (changed and backups.can_use(changed)):
            store.check_pages()
        with store.read() as db:
            taken = backups.take(db, "dmn", changed=changed, pause=pause)
        with store.write() as db:
            changed_rows.count_from(db, taken.id, backups.manifest(taken.base or taken.id).rows_file.sha256)
        prune(backups, palace.settings.backups, store.days_ago)
    return taken


def describe(backups: BackupRepository, manifest: BackupManifest) -> wire.Backup:
    return {
        "id": manifest.id,
        "path": backups.folder(manifest.id),
        "timestamp": iso(manifest.created_at.timestamp()),
        "trigger": manifest.trigger,
        "note": manifest.note,
        "base": manifest.base,
        "size_bytes": manifest.size,
    }


def _unread(backups: BackupRepository) -> list[str]:
    return sorted(set(backups.ids()) - {manifest.id for manifest in backups.readable()})


def listing(backups: BackupRepository) -> wire.Backups:
    readable, unread = backups.readable(), _unread(backups)
    notice = f"The manifest of {', '.join(unread)} cannot be read. `cortex backup verify` says why."
    return {"backups": [describe(backups, manifest) for manifest in readable], "notices": [notice] if unread else []}


def ids_starting(backups: BackupRepository, prefix: str) -> list[str]:
    return [backup_id for backup_id in backups.ids() if backup_id.startswith(prefix.upper())]


def _resolve(backups: BackupRepository, prefix: str) -> str:
    return only_id(ids_starting(backups, prefix), prefix, "backup", LIST_HINT)


@contextmanager
def restored(paths: PalacePaths, backups: BackupRepository, backup_id: str) -> Iterator[sqlite3.Connection]:
    """A draft store with the backup's content. Purged text stays out even of a copy that was kept elsewhere."""
    manifest, is_purged = backups.verified(backup_id), purges.load(paths.purged).matcher()
    with drafts.draft(paths) as draft:
        try:
            drafts.fill(draft, manifest.store_format, (row for row in backups.rows(manifest) if not is_purged(row)))
        except (sqlite3.Error, ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
            if is_storage_fault(error):
                raise
            raise BadBackupError(backups.folder(backup_id), "its rows do not make a store") from error
        yield draft


def verify(
    paths: PalacePaths, backups: BackupRepository, prefix: str | None, progress: Callable[[str, int, int], None]
) -> wire.Verified:
    """Checks the checksums of one backup or all, and restores the newest good one on trial."""
    with backups.lock:
        ids = backups.ids() if prefix is None else [_resolve(backups, prefix)]
        problems = backups.problems()
        for backup_id in (backup_id for backup_id in ids if backup_id not in problems):
            progress("restoring on trial", 0, 0)
            try:
                with restored(paths, backups, backup_id):
                    break
            except BadBackupError as error:
                problems[backup_id] = error
    verdicts: list[wire.BackupCheck] = [
        {"id": backup_id, "ok": backup_id not in problems, "problem": _cause(problems.get(backup_id))}
        for backup_id in ids
    ]
    return {"ok": all(verdict["ok"] for verdict in verdicts), "backups": verdicts}


def _cause(error: CortexError | None) -> str | None:
    return error.cause if isinstance(error, BadBackupError) else error.message if error else None


def prune(
    backups: BackupRepository,
    limits: RetentionSettings,
    days_ago: Callable[[float], float],
    prefixes: Sequence[str] = (),
    *,
    dry_run: bool = False,
) -> wire.Pruned:
    """Removes the backups that are named, or else those that have expired."""
    with backups.lock:
        going = _removable(backups, prefixes) if prefixes else _expired(backups, limits, days_ago(limits.keep_days))
        kept = len(backups.ids()) - len(going)
        for backup_id in () if dry_run else going:
            backups.remove(backup_id)
    verb = ("Would remove", "keep") if dry_run else ("Removed", "kept")
    summary = f"{verb[0]} {counted(len(going), 'backup')} and {verb[1]} {kept:,}"
    return {"summary": summary, "removed": going, "kept": kept}


def _expired(backups: BackupRepository, limits: RetentionSettings, oldest_kept: float) -> list[str]:
    expired = retention.expired(backups.readable(), backups.newest_good(), limits, oldest_kept)
    # Any earlier full backup may be the base of one whose manifest cannot be read just now.
    newest_unread = max(_unread(backups), default="")
    return [backup.id for backup in expired if backup.base or backup.id > newest_unread]


def _removable(backups: BackupRepository, prefixes: Sequence[str]) -> list[str]:
    going = sorted({_resolve(backups, prefix) for prefix in prefixes}, reverse=True)
    for other in backups.readable():
        if other.base in going and other.id not in going:
            needing = " ".join(backup.id for backup in backups.readable() if backup.base == other.base)
            advice = f"Keep it, or name those too: {needing}"
            raise CortexError("conflict", f"Other backups hold only their difference from {other.base}. {advice}")
    if (good := backups.newest_good()) and not backups.newest_good(lambda backup: backup.id not in going):
        raise CortexError("conflict", f"{good.id} is the last good backup. Run `cortex backup --full` first.")
    return going
