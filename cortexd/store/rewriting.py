"""Changes or drops rows wherever they stand: in their table, in history, and in a backup."""

import json
import sqlite3
from collections.abc import Callable, Mapping

from cortexd.store.database import IN_LIST, as_list
from cortexd.store.rows import Fields, Row, read_table

Rewrites = Mapping[str, Callable[[Fields], Fields | None]]
"""For each table, a function that rewrites one row, or drops it with None. Each must be idempotent."""


def rewritten(row: Row, rewrites: Rewrites) -> Row | None:
    if row.verb != "put":
        return row
    if row.table in rewrites:
        fields = rewrites[row.table](row.fields)
        return None if fields is None else row._replace(fields=fields)
    if row.table != "changes" or not (rewrite := rewrites.get(row.fields["table_name"])):
        return row
    old = {side: json.loads(row.fields[side]) for side in ("before", "after") if row.fields[side]}
    new = {side: rewrite(state) for side, state in old.items()}
    changed = {side: json.dumps(state, ensure_ascii=False) for side, state in new.items() if state != old[side]}
    return None if None in new.values() else row._replace(fields=row.fields | changed)


def apply(db: sqlite3.Connection, rewrites: Rewrites, *, to_history: bool) -> None:
    places = [read_table(db, table) for table in rewrites]
    places += [read_table(db, "changes", f"table_name {IN_LIST}", as_list(rewrites))] * to_history
    changes = [(row, new) for place in places for row in place if (new := rewritten(row, rewrites)) != row]
    for row, new in changes:
        if new is None:
            db.execute(f"DELETE FROM {row.table} WHERE key = ?", [row.key])
        else:
            assignments = ", ".join(f"{name} = :{name}" for name in new.fields if new.fields[name] != row.fields[name])
            db.execute(f"UPDATE {row.table} SET {assignments} WHERE key = :key", new.fields)
