"""The drawers that a search may return. It is known before any candidate is cut."""

import sqlite3
from dataclasses import replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from cortexd.common.wire import Layer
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
            sql = (
                f"SELECT group_concat(key), count(DISTINCT coalesce(chapter, document)) FROM drawers WHERE {condition}"
            )
            listed, self.documents = db.execute(sql, parameters).fetchone()
        else:
            listed = None if filters.stale else scalar(db, "SELECT group_concat(key) FROM drawers WHERE stale")
            self.documents = scalar(db, "SELECT count(*) FROM documents")
            self.documents += scalar(db, "SELECT count(DISTINCT chapter) FROM drawers WHERE chapter NOT NULL")
        self._listed = parse_keys(listed)
        self.size = len(self._listed) if self._lists_members else self.total - len(self._listed)

    def holds(self, keys: Keys) -> NDArray[np.bool_]:
        return np.isin(keys, self._listed, invert=not self._lists_members)


def by_layer(db: sqlite3.Connection, filters: Filters) -> list[Scope]:
    """One for each layer that has drawers to offer, so that a manual changes nothing about how notes rank."""
    ends = db.execute("SELECT (SELECT min(layer) FROM drawers), (SELECT max(layer) FROM drawers)").fetchone()
    if filters.layer is None and ends[0] != ends[1]:
        scopes = (Scope(db, replace(filters, layer=layer)) for layer in get_args(Layer))
        if filled := [scope for scope in scopes if scope.size]:
            return filled
    return [Scope(db, filters)]
