"""The drawers that a search may return. It is known before any candidate is cut."""

import sqlite3
from dataclasses import replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from cortexd.common.wire import Layer
from cortexd.search.catalogue import Keys, parse_keys
from cortexd.search.layout import Layout
from cortexd.store.database import scalar
from cortexd.store.drawers import Filters


class Scope:
    def __init__(self, db: sqlite3.Connection, layout: Layout, filters: Filters) -> None:
        self.layout, self.filters = layout, filters
        if replace(filters, wing=None, room=None, layer=None).narrows:
            condition, parameters = filters.sql()
            listed = parse_keys(scalar(db, f"SELECT group_concat(key) FROM drawers WHERE {condition}", parameters))
            self._is_inside = np.zeros(len(layout.spot_of), dtype=np.bool_)
            self._is_inside[listed] = True
        else:
            self._is_inside = layout.passing(filters)
        self.keys = np.flatnonzero(self._is_inside)
        self.size, self.total = len(self.keys), sum(layout.sizes.values())
        self.documents = int(np.count_nonzero(np.diff(np.sort(layout.document_of[self.keys]), prepend=0)))

    def holds(self, keys: Keys) -> NDArray[np.bool_]:
        return self._is_inside.take(keys, mode="clip")  # the vector index may be ahead of the snapshot


def by_layer(db: sqlite3.Connection, layout: Layout, filters: Filters) -> list[Scope]:
    """One for each layer that has drawers to offer, so that a manual changes nothing about how notes rank."""
    layers = {spot.layer for spot in layout.sizes}
    if filters.layer is None and len(layers) > 1:
        scopes = (Scope(db, layout, replace(filters, layer=layer)) for layer in get_args(Layer) if layer in layers)
        if filled := [scope for scope in scopes if scope.size]:
            return filled
    return [Scope(db, layout, filters)]
