"""The drawers that a search may return. It is known before any candidate is cut."""

import sqlite3
from dataclasses import replace
from functools import cached_property
from typing import cast, get_args

import numpy as np

from cortexd.search.arrays import Mask, Rows, parse_keys
from cortexd.search.snapshot import Layout
from cortexd.store.database import scalar, under
from cortexd.store.drawers import Filters
from cortexd.wire import Layer


class Scope:
    def __init__(self, layout: Layout, filters: Filters, is_inside: Mask) -> None:
        self.layout, self.filters = layout, filters
        self.is_inside = is_inside
        """By row."""
        self.size = int(np.count_nonzero(is_inside))

    @classmethod
    def of(cls, db: sqlite3.Connection, layout: Layout, filters: Filters) -> "Scope":
        is_inside = layout.where([spot.passes(filters) for spot in layout.spots])
        if filters.source is not None:
            condition, paths = under("path", filters.source)
            documents = parse_keys(scalar(db, f"SELECT group_concat(key) FROM documents WHERE {condition}", paths))
            is_inside &= np.isin(layout.columns.document, documents)
        if filters.only_memories or filters.status is not None or filters.category is not None:
            condition, parameters = filters.sql()
            keys = parse_keys(scalar(db, f"SELECT group_concat(key) FROM drawers WHERE {condition}", parameters))
            is_inside &= np.isin(layout.columns.key, keys)
        return cls(layout, filters, is_inside).during(filters.since, filters.until)

    def during(self, since: int | None, until: int | None) -> "Scope":
        is_inside, timestamp = self.is_inside, self.layout.columns.timestamp
        if since is not None:
            is_inside = is_inside & (timestamp >= since)
        if until is not None:
            is_inside = is_inside & (timestamp < until)
        return Scope(self.layout, self.filters, is_inside)

    @cached_property
    def rows(self) -> Rows:
        return np.flatnonzero(self.is_inside)

    @cached_property
    def documents(self) -> int:
        """A chapter counts as one."""
        return int(np.count_nonzero(np.bincount(self.layout.wholes.take(self.rows))))

    @property
    def layer(self) -> Layer:
        """Of a scope that `by_layer` gave. For an empty one, any will do."""
        return cast(Layer, self.filters.layer or next(iter(layers_of(self.layout, self.filters)), "recall"))

    def among(self, rows: Rows) -> Rows:
        return rows[self.is_inside[rows]]


def layers_of(layout: Layout, filters: Filters) -> set[Layer]:
    return {cast(Layer, spot.layer) for spot in layout.sizes if spot.passes(filters)}


def by_layer(db: sqlite3.Connection, layout: Layout, filters: Filters) -> list[Scope]:
    """One for each layer that has drawers to offer, so that a manual changes nothing about how notes rank."""
    whole = Scope.of(db, layout, filters)
    layers = layers_of(layout, filters)
    if len(layers) < 2:
        return [whole]
    scopes = []
    for layer in filter(layers.__contains__, get_args(Layer)):
        in_the_layer = layout.where([spot.layer == layer for spot in layout.spots])
        scopes.append(Scope(layout, replace(filters, layer=layer), whole.is_inside & in_the_layer))
    return [scope for scope in scopes if scope.size] or [whole]
