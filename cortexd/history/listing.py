"""History as people read it: in words, searchable, and with whether each operation can be undone."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence

from cortexd import wire
from cortexd.common.dates import iso
from cortexd.common.phrases import first_few
from cortexd.palace import Palace
from cortexd.store import naming, operation_details, operations, revert
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.store import resolve_id

_STATEMENTS_NAMED = 2


def history(palace: Palace, query: str | None, ids: Collection[str] | None, page: slice) -> wire.History:
    with palace.store.read() as db:
        rows = matching(db, operations.newest_first(db, ids), query)
        return {"operations": described(palace, db, rows[page]), "total": len(rows)}


def show(palace: Palace, prefix: str, limit: int) -> wire.OperationDetail:
    with palace.store.read() as db:
        rows = operations.newest_first(db, [resolve_id(db, "operations", prefix, "`cortex history` lists them.")])
        return {**described(palace, db, rows)[0], **operation_details.touched_by(db, rows[0]["key"], limit)}


def _descriptions(db: sqlite3.Connection, rows: Sequence[sqlite3.Row]) -> list[str]:
    def summary(row: sqlite3.Row) -> str:
        """That of an extraction has only a count."""
        said = operation_details.memories_of(db, row["key"]) if row["kind"] == "extract" else []
        return f"{row['summary']}: {first_few(said, _STATEMENTS_NAMED)}" if said else str(row["summary"])

    return naming.in_words(db, [*map(summary, rows)], all_are_drawers=True)


def described(palace: Palace, db: sqlite3.Connection, rows: Sequence[sqlite3.Row]) -> list[wire.Operation]:
    descriptions = _descriptions(db, rows)
    sql = f"""SELECT key FROM operations WHERE key {IN_LIST}
              AND EXISTS (SELECT 1 FROM changes WHERE operation = operations.key AND table_name != 'documents')"""
    recorded = set(column(db, sql, [as_list(row["key"] for row in rows)]))  # a purge leaves only an empty document

    def can_undo(row: sqlite3.Row) -> bool:
        if row["kind"] == "rollback":  # by another, to the backup that it made first, which a damaged store did not get
            is_newest = row["id"] == operations.newest_id(db)
            return is_newest and bool(palace.backups.newest_good(lambda backup: backup.revision == row["id"]))
        return row["key"] in recorded and not (row["undone"] or row["kind"] in revert.FINAL)

    return [
        {
            "id": row["id"],
            "timestamp": iso(row["timestamp"]),
            "kind": row["kind"],
            "summary": row["summary"],
            "description": description,
            "undoes": row["undoes"],
            "undone": bool(row["undone"]),
            "can_undo": can_undo(row),
        }
        for row, description in zip(rows, descriptions, strict=True)
    ]


def matching(db: sqlite3.Connection, rows: list[sqlite3.Row], query: str | None) -> list[sqlite3.Row]:
    """The operations with each word of `query`: in their description, or in a text that they wrote or removed."""
    if not (words := set((query or "").casefold().split())):
        return rows
    found: dict[int, set[str]] = defaultdict(set)

    def look(operation: int, text: str) -> None:
        folded = text.casefold()
        found[operation].update(word for word in words if word in folded)

    for row, description in zip(rows, _descriptions(db, rows), strict=True):
        look(row["key"], f"{row['id']} {row['kind']} {row['summary']} {description}")
    sql = "SELECT operation, json_extract(coalesce(after, before), '$.text') FROM changes WHERE table_name = 'drawers'"
    for operation, text in db.execute(sql):
        look(operation, text)
    return [row for row in rows if found[row["key"]] == words]
