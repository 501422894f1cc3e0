"""Forgetting, and taking decisions back."""

import sqlite3

from cortexd.common import wire
from cortexd.common.errors import CortexError
from cortexd.common.wording import counted
from cortexd.layers.palace import Palace
from cortexd.layers.recall import meant_by
from cortexd.mining import tombstones
from cortexd.store import drawers, operations
from cortexd.store.database import IN_LIST, as_list, under
from cortexd.store.drawers import Filters
from cortexd.store.store import resolve_id


def _select(
    db: sqlite3.Connection, drawer_id: str | None, source: str | None, wing: str | None
) -> tuple[list[int], str]:
    """The drawers that are meant, and how to name them."""
    if [drawer_id, source, wing].count(None) != 2:
        raise CortexError("invalid", "Say what to forget with exactly one of: an id, a source or a wing.")
    if drawer_id is not None:
        row = drawers.by_id(db, drawer_id)
        return meant_by(db, row), row["id"]
    keys = drawers.matching(db, Filters(source=source, wing=wing, stale=True))
    if not keys:
        hint = "`cortex sources` lists the sources." if source else "`cortex status` lists the wings."
        raise CortexError("not_found", f"No drawer comes from {source or f'the wing {wing}'}. {hint}")
    return keys, source or f"the wing {wing}"


def forget(
    palace: Palace,
    drawer_id: str | None = None,
    *,
    source: str | None = None,
    wing: str | None = None,
    dry_run: bool = False,
) -> wire.Changed:
    if dry_run:
        with palace.store.read() as db:
            keys, name = _select(db, drawer_id, source, wing)
        summary = f"Would forget {name} ({counted(len(keys), 'drawer')})"
        return {"summary": summary, "drawers": len(keys), "operation": None}
    with palace.miner.turn, palace.store.operation("forget") as operation:
        keys, name = _select(operation.db, drawer_id, source, wing)
        remove_for_good(operation.db, keys)
        operation.summary = f"Forgot {name} ({counted(len(keys), 'drawer')})"
    return operation.result(len(keys))


def remove_for_good(db: sqlite3.Connection, keys: list[int]) -> None:
    """Remove drawers so that no remine brings them back."""
    rows = drawers.by_keys(db, keys).values()
    tombstones.bury(db, rows)
    db.execute(f"DELETE FROM drawers WHERE key {IN_LIST}", [as_list(keys)])
    db.execute(
        f"""DELETE FROM documents WHERE key {IN_LIST} AND path IS NULL
            AND NOT EXISTS (SELECT 1 FROM drawers WHERE document = documents.key)""",
        [as_list({row["document"] for row in rows})],
    )


def lift_tombstones(db: sqlite3.Connection, path: str) -> None:
    condition, bounds = under("path", path)
    _reread(db, f"path IN (SELECT path FROM tombstones WHERE {condition})", bounds)
    db.execute(f"DELETE FROM tombstones WHERE {condition}", bounds)


def _reread(db: sqlite3.Connection, condition: str, parameters: list[str]) -> None:
    db.execute(f"UPDATE documents SET fingerprint = NULL, content_hash = NULL WHERE {condition}", parameters)


def undo(palace: Palace, operation_id: str | None) -> wire.Changed:
    with palace.miner.turn, palace.store.operation("undo") as operation:
        db = operation.db
        if operation_id is None:
            target = operations.newest_undoable(operation)
        else:
            target = resolve_id(db, "operations", operation_id, "`cortex history` lists them.")
        operations.reverse(operation, target)
        touched = operations.touched_drawers(db, operation.key)
        # Their files may have changed since the drawers were taken out.
        _reread(db, f"key IN (SELECT document FROM drawers WHERE key {IN_LIST})", [as_list(touched)])
    palace.on_sources_changed(True)
    return operation.result(len(touched))
