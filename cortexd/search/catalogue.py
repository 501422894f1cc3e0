"""Facts about drawers that never change, kept as arrays so that scoring needs no joins."""

import sqlite3
import threading

import numpy as np
from numpy.typing import NDArray

from cortexd.store.database import IN_LIST, as_list, scalar

Keys = NDArray[np.int64]
Scores = NDArray[np.float64]


def parse_keys(concatenated: str | None) -> Keys:
    """From `group_concat`, which is many times faster than fetching rows."""
    return np.fromstring(concatenated or "", dtype=np.int64, sep=",")


class Catalogue:
    """Filled on demand. Keys are never reused, so an entry cannot go out of date."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._table = np.zeros((0, 2), dtype=np.int64)

    def look_up(self, db: sqlite3.Connection, keys: Keys) -> tuple[Keys, Scores]:
        """Each drawer's chapter or else its document, and its length in characters."""
        with self._lock:
            needed = int(keys.max(initial=0)) + 1
            if needed > len(self._table):
                self._table = np.pad(self._table, ((0, needed * 5 // 4 - len(self._table)), (0, 0)))
            unknown = keys[self._table[keys, 0] == 0]
            if len(unknown):
                sql = f"""SELECT group_concat(key || ',' || coalesce(chapter, document) || ',' || length(text))
                          FROM drawers WHERE key {IN_LIST}"""
                rows = parse_keys(db.execute(sql, [as_list(unknown.tolist())]).fetchone()[0]).reshape(-1, 3)
                self._table[rows[:, 0]] = rows[:, 1:]
            found = self._table[keys]
        return found[:, 0], found[:, 1].astype(np.float64)

    def chapter_lengths(self, db: sqlite3.Connection, chapters: Keys) -> Scores:
        """Not kept, since the chapter of a transcript grows."""
        distinct, places = np.unique(chapters, return_inverse=True)
        sql = f"SELECT group_concat(key) FROM drawers WHERE chapter {IN_LIST}"
        theirs, lengths = self.look_up(db, parse_keys(scalar(db, sql, [as_list(distinct.tolist())])))
        return np.bincount(np.searchsorted(distinct, theirs), lengths, len(distinct)).astype(np.float64)[places]
