"""The drawers that a search may return. It is known before any candidate is cut."""

import sqlite3

import numpy as np
from numpy.typing import NDArray

from cortexd.search.catalogue import Keys, parse_keys
from cortexd.store import drawers
from cortexd.store.database import scalar
from cortexd.store.drawers import Filters


class Scope:
    def __init__(self, db: sqlite3.Connection, filters: Filters) -> None:
        self.filters = filters
        self.total = drawers.count(db)
        # Without filters it is quicker to list what is left out.
        self._lists_members = filters.narrows
        if self._lists_members:
            condition, parameters = filters.sql()
            sql = f"SELECT group_concat(key), count(DISTINCT document) FROM drawers WHERE {condition}"
            listed, self.documents = db.execute(sql, parameters).fetchone()
        else:
            listed = None if filters.stale else scalar(db, "SELECT group_concat(key) FROM drawers WHERE stale")
            self.documents = scalar(db, "SELECT count(*) FROM documents")
        self._listed = parse_keys(listed)
        self.size = len(self._listed) if self._lists_members else self.total - len(self._listed)

    def holds(self, keys: Keys) -> NDArray[np.bool_]:
        return np.isin(keys, self._listed, invert=not self._lists_members)
