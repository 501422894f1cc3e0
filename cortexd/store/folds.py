"""Reads folds: groups of duplicate drawers, which search shows as one result. No drawer is changed."""

import sqlite3
from collections.abc import Iterable

from cortexd import wire
from cortexd.store import drawers
from cortexd.store.database import IN_LIST, as_list, column

# What can change after a drawer was folded parts it from the others at once.
_FOLDED = "folds CROSS JOIN drawers USING (key) LEFT JOIN memories USING (document)"
_NAME = "json_array(fold, wing, status, coalesce(accepted, 1))"


def of_drawers(db: sqlite3.Connection, keys: Iterable[int]) -> dict[int, str]:
    """A name for the fold of each drawer that is in one."""
    return dict(db.execute(f"SELECT folds.key, {_NAME} FROM {_FOLDED} WHERE folds.key {IN_LIST}", [as_list(keys)]))


def others(db: sqlite3.Connection, key: int, name: str) -> list[int]:
    """The rest of a drawer's fold, newest first."""
    sql = f"""SELECT folds.key FROM {_FOLDED} WHERE fold = json_extract(?1, '$[0]') AND {_NAME} = ?1
              AND folds.key != ?2 AND NOT stale ORDER BY timestamp DESC, folds.key DESC"""
    return column(db, sql, [name, key])


def origins(db: sqlite3.Connection, keys: Iterable[int], maximum: int | None) -> dict[int, tuple[int, list[wire.Copy]]]:
    """For each drawer that has copies: how many there are in all, and where `most` of them stand, itself first."""
    found = {}
    for key, name in of_drawers(db, keys).items():
        if rest := others(db, key, name):
            listed = [key, *rest][:maximum]
            rows = drawers.by_keys(db, listed)
            found[key] = len(rest) + 1, [drawers.to_copy(rows[member]) for member in listed]
    return found
