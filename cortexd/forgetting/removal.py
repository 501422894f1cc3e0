"""Forgets drawers, together with what was derived from them."""

import sqlite3
from dataclasses import dataclass
from functools import cache

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.phrases import counted, first_few, noun_of
from cortexd.evolution import pattern_writer
from cortexd.forgetting import cascade
from cortexd.history import redaction
from cortexd.memories.recall import keys_meant_by
from cortexd.mining import tombstones
from cortexd.palace import Palace
from cortexd.store import (
    commits,
    drawer_writes,
    drawers,
    folds,
    forgotten,
    naming,
    operations,
    rewriting,
    rows,
    sources,
)
from cortexd.store.database import IN_LIST, as_list, column, scalar, under


@dataclass(frozen=True)
class ForgetTarget:
    """What to forget."""

    id: str | None = None
    source: str | None = None
    wing: str | None = None

    def __post_init__(self) -> None:
        if [self.id, self.source, self.wing].count(None) != 2:
            raise CortexError("invalid", "Say what to forget with exactly one of: an id, a source or a wing.")

    @property
    def filters(self) -> drawers.Filters:
        return drawers.Filters(source=self.source, wing=self.wing, stale=True)

    @property
    def name(self) -> str:
        return self.source or f"the wing {self.wing}"

    def keys(self, db: sqlite3.Connection) -> list[int]:
        return drawers.matching(db, self.filters)

    def not_found(self) -> CortexError:
        hint = "`cortex sources` lists the sources." if self.source else "`cortex status` lists the wings."
        return CortexError("not_found", f"No drawer comes from {self.name}. {hint}")


def _select(db: sqlite3.Connection, target: ForgetTarget) -> tuple[list[int], cascade.Cascade, str]:
    """The keys of the target's drawers and of those derived from them, that cascade, and the target's name."""
    row = None if target.id is None else drawers.by_id(db, target.id)
    keys = keys_meant_by(db, row) if row else target.keys(db)
    keys = commits.with_repeats(db, row) if row and row["kind"] == "commit" else keys
    found = cascade_of(db, keys, target.source)
    if not (keys := [*keys, *keys_of(db, found)]):
        raise target.not_found()
    return keys, found, _name_of(db, row) if row else target.name


def _name_of(db: sqlite3.Connection, row: sqlite3.Row) -> str:
    """What an id stands for: a whole record, or one passage."""
    owner = drawers.owners(db, [row["key"]])[row["key"]]
    if row["kind"] == "commit" or (row["path"] is None and (row["part_of"] or row["id"] == owner)):
        return f"the {noun_of(row['kind'])} {owner}"
    whole = row["path"] or f"the note {owner}"
    return f"the passage {row['id']} of {'a conversation' if row['kind'] == 'conversation' else whole}"


def cascade_of(db: sqlite3.Connection, keys: list[int], source: str | None) -> cascade.Cascade:
    """What goes along with these drawers. A pattern that `evolve` has confirmed keeps its fixes until a purge."""
    states = {table: [row.fields for row in rows.read_table(db, table)] for table in cascade.TABLES}
    told = {pattern["drawer"] for pattern in states["patterns"] if pattern["told"]}
    states["fixes"] = [fix for fix in states["fixes"] if fix["drawer"] not in told]
    wing_of = cache(lambda item_id: scalar(db, "SELECT wing FROM drawers WHERE id = ?", [item_id]))
    return cascade.find(db, [dict(row) for row in drawers.by_keys(db, keys).values()], source, states, wing_of)


def keys_of(db: sqlite3.Connection, found: cascade.Cascade) -> list[int]:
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
    target = ForgetTarget(drawer_id, source, wing)
    if dry_run:
        with palace.store.read() as db:
            keys, found, name = _select(db, target)
            summary = f"Would forget {name} ({counted(len(keys), 'drawer')})"
            summary, *notices = naming.in_words(db, [summary, *cascade_notices(found.records)])
        return {**operations.outcome(summary, len(keys)), "notices": notices}
    with palace.miner.lock, palace.store.operation("forget") as operation:
        keys, found, name = _select(operation.db, target)
        notices = _copies_notice(operation.db, keys) if drawer_id else []
        remove_for_good(operation.db, keys)
        redact(operation.db, found)
        operation.summary = f"Forgot {name} ({counted(len(keys), 'drawer')})"
    return {**operation.result(len(keys)), "notices": [*notices, *cascade_notices(found.records)]}


def cascade_notices(records: set[str]) -> list[str]:
    return [f"That includes what was learned from it: {first_few(sorted(records))}."] if records else []


def redact(db: sqlite3.Connection, found: cascade.Cascade) -> None:
    """Takes forgotten fixes and sentences out of the patterns and memories that stay."""
    found.withdrawn.drop_working_state(db)
    for pattern, text in found.fixes:
        pattern_writer.drop_fix(db, pattern, text)
    if found.sentences:
        rewriting.apply(db, {"memories": redaction.rewrites(found.sentences)["memories"]}, to_history=False)


def _copies_notice(db: sqlite3.Connection, keys: list[int]) -> list[str]:
    """Names the duplicates that stay. Search showed them as one result, so the user may think all are gone."""
    others = {other for key, name in folds.of_drawers(db, keys).items() for other in folds.others(db, key, name)}
    ids = [row["id"] for row in drawers.by_keys(db, others.difference(keys)).values()]
    return [f"The same stands in {counted(len(ids), 'other drawer')}, left alone: {first_few(ids)}."] if ids else []


def remove_for_good(db: sqlite3.Connection, keys: list[int]) -> None:
    """Remove drawers so that no remine brings them back."""
    going = drawers.by_keys(db, keys).values()
    tombstones.add_for(db, going)
    forgotten.add(db, (row["id"] for row in going if not row["path"]))
    sql = f"SELECT wing, title FROM memories m JOIN drawers ON id = drawer WHERE m.speaker NOT NULL AND id {IN_LIST}"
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
    sources.mark_for_reread(db, buried, bounds)
    db.execute(f"DELETE FROM tombstones WHERE {condition}", bounds)
