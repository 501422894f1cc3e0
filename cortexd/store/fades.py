"""The drawers that decay has lowered. Any later use lifts one again."""

import sqlite3
from collections.abc import Iterable

from cortexd.store.database import IN_LIST, as_list, column

_IN_FORCE = "faded_at > coalesce(accessed_at, 0) AND NOT pinned"


def among(db: sqlite3.Connection, keys: Iterable[int]) -> set[int]:
    sql = f"SELECT key FROM fades CROSS JOIN drawers USING (key) WHERE key {IN_LIST} AND {_IN_FORCE}"
    return set(column(db, sql, [as_list(keys)]))


def add(db: sqlite3.Connection, keys: Iterable[int], now: int) -> None:
    db.execute(
        f"""INSERT INTO fades SELECT key, id, ? FROM drawers WHERE key {IN_LIST}
            ON CONFLICT (key) DO UPDATE SET faded_at = excluded.faded_at""",
        [now, as_list(keys)],
    )
