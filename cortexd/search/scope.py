"""The drawers that a search may return. It is known before any candidate is cut."""

import sqlite3
from dataclasses import replace
from functools import cached_property
from typing import cast, get_args

import numpy as np

from cortexd.search.arrays import Mask, Rows, parse_keys
from cortexd.search.file_story import FileStory
from cortexd.search.snapshot import SearchSnapshot
from cortexd.store.database import scalar, under
from cortexd.store.drawers import Filters
from cortexd.wire import Layer


class Scope:
    def __init__(self, snapshot: SearchSnapshot, filters: Filters, is_inside: Mask) -> None:
        self.snapshot, self.filters = snapshot, filters
        self.is_inside = is_inside
        """For each row, whether it is in the scope."""
        self.size = int(np.count_nonzero(is_inside))

    @classmethod
    def of(cls, db: sqlite3.Connection, snapshot: SearchSnapshot, filters: Filters) -> "Scope":
        is_inside = snapshot.where([group.passes(filters) for group in snapshot.groups])
        if filters.source is not None:
            condition, paths = under("path", filters.source)
            documents = parse_keys(scalar(db, f"SELECT group_concat(key) FROM documents WHERE {condition}", paths))
            is_inside &= np.isin(snapshot.columns.document, documents)
        if filters.file is not None:
            is_inside &= np.isin(snapshot.columns.key, FileStory(db, filters.file).keys())
        if filters.only_memories or filters.status is not None or filters.category is not None:
            condition, parameters = filters.sql()
            keys = parse_keys(scalar(db, f"SELECT group_concat(key) FROM drawers WHERE {condition}", parameters))
            is_inside &= np.isin(snapshot.columns.key, keys)
        return cls(snapshot, filters, is_inside).during(filters.since, filters.until)

    def during(self, since: int | None, until: int | None) -> "Scope":
        is_inside, timestamp = self.is_inside, self.snapshot.columns.timestamp
        if since is not None:
            is_inside = is_inside & (timestamp >= since)
        if until is not None:
            is_inside = is_inside & (timestamp < until)
        return Scope(self.snapshot, self.filters, is_inside)

    @cached_property
    def rows(self) -> Rows:
        return np.flatnonzero(self.is_inside)

    @cached_property
    def documents(self) -> int:
        """The number of documents in the scope. A chapter counts as one."""
        return int(np.count_nonzero(np.bincount(self.snapshot.wholes.take(self.rows))))

    @property
    def layer(self) -> Layer:
        """The layer of a scope that `by_layer` gave. For an empty scope, any will do."""
        return cast(Layer, self.filters.layer or next(iter(layers_of(self.snapshot, self.filters)), "recall"))

    def among(self, rows: Rows) -> Rows:
        return rows[self.is_inside[rows]]


def layers_of(snapshot: SearchSnapshot, filters: Filters) -> set[Layer]:
    return {cast(Layer, group.layer) for group in snapshot.sizes if group.passes(filters)}


def by_layer(db: sqlite3.Connection, snapshot: SearchSnapshot, filters: Filters) -> list[Scope]:
    """A scope for each layer that has drawers to offer, so that a manual changes nothing about how notes rank."""
    whole = Scope.of(db, snapshot, filters)
    layers = layers_of(snapshot, filters)
    if len(layers) < 2:
        return [whole]
    scopes = []
    for layer in filter(layers.__contains__, get_args(Layer)):
        in_the_layer = snapshot.where([group.layer == layer for group in snapshot.groups])
        scopes.append(Scope(snapshot, replace(filters, layer=layer), whole.is_inside & in_the_layer))
    return [scope for scope in scopes if scope.size] or [whole]
