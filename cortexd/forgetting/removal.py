"""Forgetting, and taking decisions back."""

import sqlite3
from dataclasses import dataclass
from functools import cache

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.phrases import counted, first_few
from cortexd.evolution import pattern_writer
from cortexd.forgetting import cascade
from cortexd.history import redaction
from cortexd.memories.recall import meant_by
from cortexd.mining import tombstones
from cortexd.palace import Palace
from cortexd.store import drawer_writes, drawers, folds, forgotten, operations, rewriting, rows, sources
from cortexd.store.database import IN_LIST, as_list, column, scalar, under
from cortexd.store.drawers import Filters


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
        return drawers.matching(db, self.filters)

    def not_found(self) -> CortexError:
        hint = "`cortex sources` lists the sources." if self.source else "`cortex status` lists the wings."
        return CortexError("not_found", f"No drawer comes from {self.name}. {hint}")


def _select(db: sqlite3.Connection, target: Target) -> tuple[list[int], cascade.Traces, str]:
    """The drawers that are meant with those that were made of them, and how to name them."""
    row = None if target.id is None else drawers.by_id(db, target.id)
    keys = meant_by(db, row) if row else target.keys(db)
    found = traces_of(db, keys, target.source)
    if not (keys := [*keys, *keys_of(db, found)]):
        raise target.not_found()
    return keys, found, row["id"] if row else target.name


def traces_of(db: sqlite3.Connection, keys: list[int], source: str | None) -> cascade.Traces:
    """A pattern that somebody has taken up with `evolve` keeps its fixes. Only a purge takes them."""
    states = {table: [row.fields for row in rows.read_table(db, table)] for table in cascade.TABLES}
    told = {pattern["drawer"] for pattern in states["patterns"] if pattern["told"]}
    states["fixes"] = [fix for fix in states["fixes"] if fix["drawer"] not in told]
    wing_of = cache(lambda its_id: scalar(db, "SELECT wing FROM drawers WHERE id = ?", [its_id]))
    return cascade.find(db, [dict(row) for row in drawers.by_keys(db, keys).values()], source, states, wing_of)


def keys_of(db: sqlite3.Connection, found: cascade.Traces) -> list[int]:
    sql = f"SELECT key FROM drawers WHERE document IN (SELECT document FROM drawers WHERE id {IN_LIST})"
    return column(db, sql, [as_list(found.records)])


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
            keys, found, name = _select(db, target)
        result = operations.outcome(f"Would forget {name} ({counted(len(keys), 'drawer')})", len(keys))
        return {**result, "notices": along_with_it(found.records)}
    with palace.miner.turn, palace.store.operation("forget") as operation:
        keys, found, name = _select(operation.db, target)
        notices = _copies_notice(operation.db, keys) if drawer_id else []
        remove_for_good(operation.db, keys)
        cut_out(operation.db, found)
        operation.summary = f"Forgot {name} ({counted(len(keys), 'drawer')})"
    return {**operation.result(len(keys)), "notices": [*notices, *along_with_it(found.records)]}


def along_with_it(records: set[str]) -> list[str]:
    return [f"That includes what was learned from it: {first_few(sorted(records))}."] if records else []


def cut_out(db: sqlite3.Connection, found: cascade.Traces) -> None:
    """Of the memories and patterns that stay."""
    for pattern, text in found.fixes:
        pattern_writer.drop_fix(db, pattern, text)
    if found.sentences:
        rewriting.apply(db, {"memories": redaction.rewrites(found.sentences)["memories"]}, to_history=False)


def _copies_notice(db: sqlite3.Connection, keys: list[int]) -> list[str]:
    """Search showed one result, so whoever forgets it may think that all of it is gone."""
    others = {other for key, name in folds.of_drawers(db, keys).items() for other in folds.others(db, key, name)}
    ids = [row["id"] for row in drawers.by_keys(db, others.difference(keys)).values()]
    return [f"The same stands in {counted(len(ids), 'other drawer')}, left alone: {first_few(ids)}."] if ids else []


def remove_for_good(db: sqlite3.Connection, keys: list[int]) -> None:
    """Remove drawers so that no remine brings them back."""
    going = drawers.by_keys(db, keys).values()
    tombstones.bury(db, going)
    forgotten.add(db, (row["id"] for row in going if not row["path"]))
    sql = (
        f"SELECT wing, title FROM memories JOIN drawers ON id = drawer WHERE memories.speaker NOT NULL AND id {IN_LIST}"
    )
    statements = db.execute(sql, [as_list(row["id"] for row in going)])
    forgotten.add(db, [tombstones.mark_of_statement(*statement) for statement in statements])
    drawer_writes.delete(db, keys)
    db.execute(
        f"""DELETE FROM documents WHERE key {IN_LIST} AND path IS NULL
            AND NOT EXISTS (SELECT 1 FROM drawers WHERE document = documents.key)""",
        [as_list({row["document"] for row in going})],
    )


def lift_tombstones(db: sqlite3.Connection, path: str) -> None:
    condition, bounds = under("path", path)
    buried = f"path IN (SELECT path FROM tombstones WHERE {condition})"
    sources.have_read_again(db, buried, bounds)
    db.execute(f"DELETE FROM tombstones WHERE {condition}", bounds)
