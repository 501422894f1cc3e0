"""Reverts the rows that operations changed: of one operation, or of all since some moment."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from cortexd.common.errors import CortexError
from cortexd.common.phrases import first_few
from cortexd.store import sources, sync_mark
from cortexd.store.database import IN_LIST, as_list, insert_rows, scalar
from cortexd.store.drawers import DECAYED
from cortexd.store.operations import FOLLOWED, OpenOperation, touched_drawers

FINAL = {
    "rollback": "Later operations build on it; `cortex rollback {id}` gives them up too.",
    "repair": "The store before it was damaged.",
    "purge": "Purged text is gone for good.",
}

_Row = dict[str, Any]


def newest_undoable(operation: OpenOperation) -> str:
    """The newest decision of this machine that is still in force, so that repeated undos walk back through history."""
    sql = "SELECT id FROM operations WHERE NOT undone AND undoes IS NULL AND key != ? AND kind != ? ORDER BY key DESC"
    found: str | None = scalar(operation.db, sql, [operation.key, sync_mark.OPERATION])
    if found is None:
        raise CortexError("not_found", "There is nothing to undo. `cortex history` lists past operations.")
    return found


def reverse(undo: OpenOperation, target_id: str) -> None:
    """Within `undo`, put back every row that the target changed."""
    db = undo.db
    target = db.execute("SELECT * FROM operations WHERE id = ?", [target_id]).fetchone()
    if target["undone"]:
        raise CortexError("conflict", f"Operation {target_id} is already undone. See `cortex history`.")
    if advice := FINAL.get(target["kind"]):
        raise CortexError(
            "conflict",
            f"Cannot undo {target_id} ({target['summary']}). {advice.format(id=target_id)} "
            "To undo an earlier operation, give its id; `cortex history` lists them.",
        )
    try:
        for table, key, before, after in _net_changes(db, target["key"]):
            if _is_upkeep(table, before or after):
                with suppress(sqlite3.IntegrityError):
                    _write(db, table, key, before, after)
            elif _is_as_left(db, table, key, before, after):
                _write(db, table, key, before, after)
            else:
                raise _conflict(db, target, [target["key"]])
    except sqlite3.IntegrityError as error:
        raise _conflict(db, target, [target["key"]]) from error
    if _loses_a_decision(db, target["key"], undo.key):
        raise _conflict(db, target, [target["key"], undo.key])
    db.execute("UPDATE operations SET undoes = ? WHERE key = ?", [target_id, undo.key])
    _toggle(db, target_id)
    undo.summary = f"Undid: {target['summary']}"


def _is_upkeep(table: str, row: _Row) -> bool:
    """Whether a row is the DMN's annotation of a drawer, which must never block an undo."""
    return table in ("folds", "fades") or (table == "links" and row.get("strength") is not None)


def _loses_a_decision(db: sqlite3.Connection, target: int, undo: int) -> bool:
    """Whether the undo's cascade removed a row, such as a source's drawer, that a later operation changed."""
    earliest: dict[tuple[str, int], _Row] = {}
    sql = "SELECT table_name, row_key, before FROM changes WHERE operation > ? AND operation < ? AND before NOT NULL"
    removed = {(table, key): row for table, key, row, after in _net_changes(db, undo) if not after}
    for table, key, before in db.execute(f"{sql} ORDER BY key", [target, undo]) if removed else ():
        if (table, key) in removed:
            earliest.setdefault((table, key), json.loads(before))
    return any(
        removed[table, key][name] != value
        for (table, key), row in earliest.items()
        for name, value in row.items()
        if name not in FOLLOWED[table]
    )


def _conflict(db: sqlite3.Connection, target: sqlite3.Row, touching: list[int]) -> CortexError:
    later = db.execute(
        f"""SELECT id, summary FROM operations WHERE key > ? AND NOT undone AND summary != '' AND key IN (
                SELECT operation FROM changes WHERE (table_name, row_key) IN (
                    SELECT table_name, row_key FROM changes WHERE operation {IN_LIST}))
            ORDER BY key DESC""",
        [target["key"], as_list(touching)],
    ).fetchall()
    named = first_few([f"{item_id} ({summary})" for item_id, summary in later], 3)
    way_out = f"First undo {named}. Or" if named else "Instead,"
    cause = f"Cannot undo {target['id']} ({target['summary']}): what it touched has changed since. Nothing was undone."
    advice = f"{way_out} `cortex rollback {target['id']}` gives up everything since."
    return CortexError("conflict", f"{cause} {advice}")


def _toggle(db: sqlite3.Connection, operation_id: str | None) -> None:
    toggle = "UPDATE operations SET undone = NOT undone WHERE id = ? RETURNING undoes"
    while operation_id:  # undoing an undo puts the original back in force
        operation_id = scalar(db, toggle, [operation_id])


def rewind(db: sqlite3.Connection, first_id: str) -> None:
    """Take an operation and all later ones out of a draft store, as if they had never happened."""
    sql = "SELECT * FROM operations WHERE key >= (SELECT key FROM operations WHERE id = ?) ORDER BY key DESC"
    for operation in db.execute(sql, [first_id]).fetchall():
        for table, key, before, after in _net_changes(db, operation["key"]):
            if table == "drawers" and before and not after:  # mining may have brought it back under another key
                anew = "SELECT document FROM drawers WHERE id = :id AND part_of NOT NULL AND document != :document"
                db.execute(f"DELETE FROM documents WHERE key IN ({anew})", before)
                db.execute("DELETE FROM drawers WHERE id = :id", before)
            # Only following a file can have put something in the way, and that file will be read again.
            with suppress(sqlite3.IntegrityError):
                _write(db, table, key, before, after)
        reread_files_of(db, touched_drawers(db, operation["key"]))
        _toggle(db, operation["undoes"])
        sync_mark.lower_to(db, operation["key"] - 1)
        db.execute("DELETE FROM operations WHERE key = ?", [operation["key"]])


def reread_files_of(db: sqlite3.Connection, drawers: list[int]) -> None:
    """Has the files of these drawers read again, since they may have changed meanwhile."""
    sources.mark_for_reread(db, f"key IN (SELECT document FROM drawers WHERE key {IN_LIST})", [as_list(drawers)])
    if scalar(db, f"SELECT count(*) FROM drawers WHERE key {IN_LIST}", [as_list(drawers)]) < len(drawers):
        sources.mark_forks_for_reread(db)


def _net_changes(db: sqlite3.Connection, operation: int) -> Iterator[tuple[str, int, _Row, _Row]]:
    """Each row before and after, in the order to put them back. An empty row did not exist."""
    net: dict[tuple[str, int], tuple[str | None, str | None]] = {}
    sql = "SELECT table_name, row_key, before, after FROM changes WHERE operation = ? ORDER BY key"
    for table, key, before, after in db.execute(sql, [operation]):
        net[table, key] = (net.get((table, key), (before,))[0], after)
    # Children before parents when removing, and the other way round when restoring.
    depth = {table: number for number, table in enumerate(FOLLOWED, 1)}
    for table, key in sorted(net, key=lambda row: depth[row[0]] * (1 if net[row][0] else -1)):
        before, after = net[table, key]
        if before != after:
            yield table, key, json.loads(before or "{}"), json.loads(after or "{}")


def _is_as_left(db: sqlite3.Connection, table: str, key: int, before: _Row, after: _Row) -> bool:
    current = db.execute(f"SELECT * FROM {table} WHERE key = ?", [key]).fetchone()
    decided = {name for name in after if name not in FOLLOWED[table] and (name, after[name]) not in before.items()}
    if after.get("stale") == DECAYED and current and not current["stale"]:  # an access, and no decision
        decided.discard("stale")
    return not after or (current is not None and all(current[name] == after[name] for name in decided))


def _write(db: sqlite3.Connection, table: str, key: int, before: _Row, after: _Row) -> None:
    if not after:
        insert_rows(db, table, [before])
    elif not before:
        db.execute(f"DELETE FROM {table} WHERE key = ?", [key])
    else:
        assignments = ", ".join(f"{name} = :{name}" for name in before if before[name] != after[name])
        db.execute(f"UPDATE {table} SET {assignments} WHERE key = :key", before)
