"""`cortex undo`: reverses one operation, and keeps the later ones."""

import sqlite3

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.history import file_edits
from cortexd.history.rollback import roll_back
from cortexd.palace import Palace
from cortexd.store import operations, revert, sync_mark, wing_moves
from cortexd.store.store import ids_starting, resolve_id


def undo(palace: Palace, operation_id: str | None) -> wire.Changed:
    with palace.miner.lock, palace.store.operation("undo") as operation:
        db = operation.db
        if operation_id is None:
            target = revert.newest_undoable(operation)
        else:
            target = resolve_id(db, "operations", operation_id, "`cortex history` lists them.")
        _check_is_own(palace, db, target)
        revert.reverse(operation, target)
        wing_moves.follow_an_undo(db, operation.key)
        touched = operations.touched_drawers(db, operation.key)
        revert.reread_files_of(db, touched)
        file_edits.apply(file_edits.of_undo(db, operation.key))
    palace.on_sources_changed(True)
    return operation.result(len(touched))


def _check_is_own(palace: Palace, db: sqlite3.Connection, target: str) -> None:
    """The undo would travel, and take back the work of a machine whose user has not asked for that."""
    (operation,) = operations.newest_first(db, [target])
    if operation["kind"] == sync_mark.OPERATION and palace.paths.is_synced():
        advice = "Undo it on the machine that made it, or change it here as you would anything else."
        raise CortexError("conflict", f"Cannot undo {target} ({operation['summary']}). {advice}")


def undo_rollback(palace: Palace, prefix: str | None) -> wire.Changed | None:
    """Undoes a rollback that is the newest operation, by another rollback. None if something else is meant."""
    with palace.store.read() as db:
        newest = operations.newest(db)
        if not newest or newest["kind"] != "rollback":
            return None
        is_meant = ids_starting(db, "operations", prefix) == [newest["id"]] if prefix else not newest["undoes"]
    if not is_meant:
        return None
    done = roll_back(palace, newest["id"], dry_run=False, as_undo=True)
    touched = sum(filter(None, (done["removed"], done["restored"], done["changed"])))
    outcome = operations.outcome(f"Undid: {newest['summary']}", touched)
    return {**outcome, "notices": done["notices"]}
