"""Forgetting, and taking decisions back."""

import sqlite3
from dataclasses import dataclass

from cortexd.common import wire
from cortexd.common.errors import CortexError
from cortexd.common.wording import counted, first_few
from cortexd.layers.identity import edits
from cortexd.layers.palace import Palace
from cortexd.layers.recall import meant_by
from cortexd.mining import tombstones
from cortexd.store import drawers, folds, operations, patterns, reversal, sources
from cortexd.store.database import IN_LIST, as_list, under
from cortexd.store.drawers import Filters
from cortexd.store.store import resolve_id


@dataclass(frozen=True)
class Target:
    """What to forget."""

    id: str | None = None
    source: str | None = None
    wing: str | None = None

    def __post_init__(self) -> None:
        if [self.id, self.source, self.wing].count(None) != 2:
            raise CortexError("invalid", "Say what to forget with exactly one of: an id, a source or a wing.")

    @property
    def filters(self) -> Filters:
        return Filters(source=self.source, wing=self.wing, stale=True)

    @property
    def name(self) -> str:
        return self.source or f"the wing {self.wing}"

    def keys(self, db: sqlite3.Connection) -> list[int]:
        """What was learned from a transcript goes with it."""
        return [*drawers.matching(db, self.filters), *(patterns.learned_from(db, self.source) if self.source else ())]

    def not_found(self) -> CortexError:
        hint = "`cortex sources` lists the sources." if self.source else "`cortex status` lists the wings."
        return CortexError("not_found", f"No drawer comes from {self.name}. {hint}")


def _select(db: sqlite3.Connection, target: Target) -> tuple[list[int], str]:
    """The drawers that are meant, and how to name them."""
    if target.id is not None:
        row = drawers.by_id(db, target.id)
        return meant_by(db, row), row["id"]
    if keys := target.keys(db):
        return keys, target.name
    raise target.not_found()


def forget(
    palace: Palace,
    drawer_id: str | None = None,
    *,
    source: str | None = None,
    wing: str | None = None,
    dry_run: bool = False,
) -> wire.Changed:
    target = Target(drawer_id, source, wing)
    if dry_run:
        with palace.store.read() as db:
            keys, name = _select(db, target)
        summary = f"Would forget {name} ({counted(len(keys), 'drawer')})"
        return operations.outcome(summary, len(keys))
    with palace.miner.turn, palace.store.operation("forget") as operation:
        keys, name = _select(operation.db, target)
        notices = _copies_notice(operation.db, keys) if drawer_id else []
        remove_for_good(operation.db, keys)
        operation.summary = f"Forgot {name} ({counted(len(keys), 'drawer')})"
    return {**operation.result(len(keys)), "notices": notices}


def _copies_notice(db: sqlite3.Connection, keys: list[int]) -> list[str]:
    """Search showed one result, so whoever forgets it may think that all of it is gone."""
    others = {other for key, name in folds.of_drawers(db, keys).items() for other in folds.others(db, key, name)}
    ids = [row["id"] for row in drawers.by_keys(db, others.difference(keys)).values()]
    return [f"The same stands in {counted(len(ids), 'other drawer')}, left alone: {first_few(ids)}."] if ids else []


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
    buried = f"path IN (SELECT path FROM tombstones WHERE {condition})"
    sources.have_read_again(db, buried, bounds)
    db.execute(f"DELETE FROM tombstones WHERE {condition}", bounds)


def undo(palace: Palace, operation_id: str | None) -> wire.Changed:
    with palace.miner.turn, palace.store.operation("undo") as operation:
        db = operation.db
        if operation_id is None:
            target = reversal.newest_undoable(operation)
        else:
            target = resolve_id(db, "operations", operation_id, "`cortex history` lists them.")
        reversal.reverse(operation, target)
        touched = operations.touched_drawers(db, operation.key)
        reversal.reread_files_of(db, touched)
        edits.follow(edits.of_undo(db, operation.key))
    palace.on_sources_changed(True)
    return operation.result(len(touched))
