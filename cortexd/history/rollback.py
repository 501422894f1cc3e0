"""Returns a sound palace to a restore point, in one transaction, while searches go on."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

from cortexd import wire
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError
from cortexd.common.paths import PalacePaths
from cortexd.common.phrases import counted, first_few
from cortexd.history import backup_service, file_edits, listing, redaction
from cortexd.palace import Palace
from cortexd.store import drafts, drawers, examined, operations, purges, revert, rows, sources, sync_mark
from cortexd.store.backups.manifest import BackupManifest
from cortexd.store.backups.repository import BackupRepository
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.migrations import MIGRATIONS
from cortexd.store.store import ids_starting, only_id
from cortexd.upgrade import cleanup

_LOST_LISTED = 100
_KEPT_AS_IT_IS = {"runs", "job_runs", "clock_readings"}  # or a nightly run that was rolled back would be due again
_OUTCOME = "restored"
_SYNC_NOTICE = "This machine syncs. Its own changes are taken back on all machines, and those of the others come back."
_HINT = "`cortex backup list` and `cortex history` list them."


@dataclass(frozen=True)
class RestorePoint:
    id: str
    timestamp: float
    name: str
    backup: str | None
    """The backup to start from, or None for the present."""
    rewind: bool = False
    """Whether the operation `id`, and all later ones, must then be taken out."""

    @classmethod
    def of_backup(cls, manifest: BackupManifest) -> "RestorePoint":
        return cls(manifest.id, manifest.created_at.timestamp(), f"the backup {manifest.id}", manifest.id)

    def result(self, *, dry_run: bool) -> wire.RolledBack:
        return {
            "summary": f"{'Would roll' if dry_run else 'Rolled'} back to {self.name}",
            "restore_point": self.id,
            "timestamp": iso(self.timestamp),
            "removed": None,
            "restored": 0,
            "changed": None,
            "lost_drawers": [],
            "lost_operations": [],
            "backup": None,
            "set_aside": None,
            "notices": [],
        }


def roll_back(palace: Palace, prefix: str | None, *, dry_run: bool, as_undo: bool = False) -> wire.RolledBack:
    store, backups = palace.store, palace.backups
    with backups.lock:
        with store.read() as db:
            point = _find(db, backups, prefix)
        with _drafted(palace, point) as draft:
            if dry_run:
                with store.read() as present:
                    result = _compare(palace, present, draft, point.result(dry_run=True))
                    if paths := file_edits.paths_in(file_edits.of_rollback(present, draft)):
                        result["notices"].append(f"Promotions and slimming would follow, in {first_few(paths)}.")
                    return result
            palace.accesses.save()
            # Writers wait from here on, so whatever they were told is stored is in the backup of the present.
            with palace.miner.lock, store.write(foreign_keys=False) as db, store.read() as present:
                if as_undo and operations.newest_id(db) != point.id:
                    raise CortexError("conflict", "The palace has changed just now. Nothing was undone.")
                result = _compare(palace, present, draft, point.result(dry_run=False))
                saved = backups.take(present, "rollback")
                steps = file_edits.of_rollback(present, draft)
                db.execute("DELETE FROM trails")
                db.execute("DELETE FROM remarks")
                rows.make_equal(db, present, draft, leaving=_KEPT_AS_IT_IS)
                examined.start_over(db)
                operations.note(db, "rollback", result["summary"], store.now(), started_from=saved.revision)
                if as_undo:  # so that the next undo goes further back
                    db.execute("UPDATE operations SET undoes = ? WHERE id = ?", [point.id, operations.newest_id(db)])
                result["notices"] += _follow_in_files(steps)
        cleanup.clean_up_if_due(palace)  # the backup may be of an earlier format
        with store.read() as db:
            save_the_outcome(backups, db)
    palace.on_sources_changed(True)
    result["backup"] = saved.id
    return result


def save_the_outcome(backups: BackupRepository, db: sqlite3.Connection) -> None:
    """Backs up a store that was rolled back, or its loss would bring back what was discarded."""
    with suppress(CortexError):  # on a full disk the rollback stands, and the next night makes up for this
        backups.take(db, _OUTCOME)


def _follow_in_files(steps: file_edits.Steps) -> Iterator[str]:
    """Applies the edits to instruction files, and yields notices. One that fails does not stop a rollback."""
    for path in file_edits.paths_in(steps):
        try:
            file_edits.apply([step for step in steps if step[0].path == path])
            yield f"Promotions and slimming have followed, in {path}."
        except CortexError as error:
            yield f"{path} was left as it is. {error.as_a_notice}"


def _find(db: sqlite3.Connection, backups: BackupRepository, prefix: str | None) -> RestorePoint:
    if prefix is None:
        chosen = _newest(db, backups)
    else:
        ids = [*backup_service.ids_starting(backups, prefix), *ids_starting(db, "operations", prefix)]
        chosen = only_id(ids, prefix, "backup or operation", _HINT)
    operation = db.execute("SELECT * FROM operations WHERE id = ?", [chosen]).fetchone()
    return _before(db, backups, operation) if operation else RestorePoint.of_backup(backups.verified(chosen))


def _newest(db: sqlite3.Connection, backups: BackupRepository) -> str:
    """The newest backup or operation, by order: a second holds many operations, and clocks get set back."""
    # What other machines sent would only come back, so it is no restore point by itself.
    own = "SELECT coalesce(max(key), 0) FROM operations WHERE kind != ?"
    since: list[str] = column(db, f"SELECT id FROM operations WHERE key >= ({own}) ORDER BY key", [sync_mark.OPERATION])
    operation = next(iter(since), None)
    outcomes = {backup.id for backup in backups.readable() if backup.trigger == _OUTCOME}
    for backup_id in [one for one in backups.ids() if one not in outcomes][:1]:
        try:
            is_later = backups.manifest(backup_id).last_operation in since
        except CortexError:  # it may be the one that is meant, so let it be refused
            is_later = True
        if is_later or operation is None:
            return backup_id
    if operation is None:
        raise CortexError("not_found", "There is no restore point yet. `cortex backup` makes one.")
    return operation


def _before(db: sqlite3.Connection, backups: BackupRepository, operation: sqlite3.Row) -> RestorePoint:
    item_id = operation["id"]
    what = "a rollback" if operation["kind"] == "rollback" else operation["summary"]
    moment = (item_id, operation["timestamp"], f"the moment before {item_id} ({what})")
    if exact := backups.newest_good(lambda backup: backup.revision == item_id):
        return RestorePoint(*moment, exact.id)
    if operation["kind"] == "rollback":
        raise CortexError("not_found", f"No good backup holds the palace as it was before {item_id}. {_HINT}")
    # History does not record mining, so start from as soon after the operation as we can.
    since = set(column(db, "SELECT id FROM operations WHERE key >= ?", [operation["key"]]))
    problems = backups.problems()
    for backup in reversed(backups.readable()):
        if backup.last_operation in since and backup.id not in problems and _knows(backups, backup, item_id):
            return RestorePoint(*moment, backup.id, rewind=True)
    return RestorePoint(*moment, None, rewind=True)


def _knows(backups: BackupRepository, backup: BackupManifest, operation_id: str) -> bool:
    return any(row.table == "operations" and row.fields["id"] == operation_id for row in backups.rows(backup))


@contextmanager
def _drafted(palace: Palace, point: RestorePoint) -> Iterator[sqlite3.Connection]:
    paths = palace.paths
    start: AbstractContextManager[sqlite3.Connection] = (
        backup_service.restored(paths, palace.backups, point.backup) if point.backup else _copy_of_present(palace)
    )
    with start as draft:
        draft.execute("PRAGMA foreign_keys = ON")
        draft.execute("BEGIN")
        if point.rewind:
            revert.rewind(draft, point.id)
        keep_purges(paths, draft)
        if paths.is_synced() and sync_mark.get(draft) is None:  # it is from before the machine joined
            sync_mark.put(draft, 0)
        yield draft


@contextmanager
def _copy_of_present(palace: Palace) -> Iterator[sqlite3.Connection]:
    with drafts.draft(palace.paths) as draft:
        with palace.store.read() as db:
            drafts.fill(draft, len(MIGRATIONS), rows.read(db))
        yield draft


def keep_purges(paths: PalacePaths, draft: sqlite3.Connection) -> None:
    redaction.reapply_purges(purges.load(paths.purged), draft)


def _compare(
    palace: Palace, present: sqlite3.Connection, draft: sqlite3.Connection, result: wire.RolledBack
) -> wire.RolledBack:
    sql = """SELECT id, json_array(wing, room, layer, kind, importance, pinned, stale, tags, vector_hash, status)
             FROM drawers LEFT JOIN memories USING (document)"""
    now, then = (dict(db.execute(sql).fetchall()) for db in (present, draft))
    lost = now.keys() - then.keys()
    kept_operations = set(column(draft, "SELECT id FROM operations"))
    result["removed"], result["restored"] = len(lost), len(then.keys() - now.keys())
    result["changed"] = sum(then.get(drawer_id, state) != state for drawer_id, state in now.items())
    result["lost_drawers"] = drawers.added_first(present, lost, _LOST_LISTED)
    lost_operations = [row for row in operations.newest_first(present) if row["id"] not in kept_operations]
    result["lost_operations"] = listing.described(palace, present, lost_operations)
    if any(entry["kind"] == "purge" for entry in result["lost_operations"]):
        result["notices"].append("What was purged stays erased.")
    if palace.paths.is_synced():
        result["notices"].append(_SYNC_NOTICE)
    result["notices"] += [*_only_copy_notice(present, lost), *remining_notice(draft)]
    return result


def _only_copy_notice(present: sqlite3.Connection, lost: Iterable[str]) -> list[str]:
    sql = f"""SELECT path, count(*) FROM drawers JOIN documents ON documents.key = document
              WHERE transcript AND id {IN_LIST} GROUP BY path"""
    gone = {path: count for path, count in present.execute(sql, [as_list(lost)]) if not os.path.lexists(path or "")}
    notice = (
        f"The palace has the only copy of {counted(sum(gone.values()), 'passage')} of conversation: their transcripts "
        f"are gone ({first_few([path for path in gone if path], 3)}), so they cannot be mined again. "
        "After the rollback they are only in the backup that it makes first, until that expires."
    )
    return [notice] if gone else []


def remining_notice(draft: sqlite3.Connection) -> list[str]:
    watched = sum(source.mode == "watched" for source in sources.active(draft))
    count = counted(watched, "source")
    notice = f"Watched files will be mined again as they now are ({count}). A rollback does not change them."
    return [notice] if watched else []
