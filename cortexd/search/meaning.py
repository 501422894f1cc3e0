"""Candidates by meaning, within a scope.

Up to some size a scope is scanned, which is exact and faster than asking Chroma. For a larger one Chroma is asked for
enough that the scope's share will do. It is never given a filter: it answers thirty times slower with one.

Chroma's graph tends to lose a vector that is unlike all others, such as one note among manuals.
Those live in small rooms, so the smallest rooms are always scanned as well.
"""

import sqlite3
from concurrent.futures import Executor, Future

import numpy as np

from cortexd.index.vectors import Vectors
from cortexd.search.arrays import Rows, Scores, highest
from cortexd.search.layout import Layout
from cortexd.search.scope import Scope
from cortexd.search.vectors_at_hand import VectorsAtHand

_SCANNED_EXACTLY = 20_000
_SCANNED_WHILE_INDEXING = 3000
"""A scan looks for each missing vector anew."""
_MAX_OVER_FETCH = 4000
_REACH_FOR_NOTES = 1000


class Meaning:
    """`asker` puts the questions to the worker, which answers them while the keywords are looked up."""

    def __init__(
        self, db: sqlite3.Connection, layout: Layout, at_hand: VectorsAtHand, asker: Executor, pending: int
    ) -> None:
        self._db, self._layout, self._at_hand, self._asker, self._pending = db, layout, at_hand, asker, pending
        self._most_scanned = _SCANNED_WHILE_INDEXING if pending > _SCANNED_WHILE_INDEXING else _SCANNED_EXACTLY
        self._vectors: dict[str, Future[Vectors]] = {}
        self._answers: dict[tuple[str, int], Future[list[int]]] = {}

    def _vector(self, text: str) -> Future[Vectors]:
        if text not in self._vectors:
            self._vectors[text] = self._asker.submit(self._at_hand.session.embed_query, text)
        return self._vectors[text]

    def cosines(self, rows: Rows, text: str) -> Scores:
        """NaN where there is no vector."""
        vector = self._vector(text).result()
        return self._at_hand.cosines(self._db, self._layout, rows.ravel(), vector).reshape(rows.shape).astype(float)

    def look_ahead(self, count: int, scope: Scope, text: str, *, layers_compete: bool) -> None:
        self._vector(text)
        if fetch := self._to_fetch(count, scope):
            self._nearest(2 * count if layers_compete else fetch, text)

    def best(self, count: int, scope: Scope, text: str) -> Rows:
        if fetch := self._to_fetch(count, scope):
            inside = self._among_the_nearest(fetch, scope, text)[:count]
            if len(inside) >= count // 2 or (len(self._nearest(fetch, text).result()) < fetch and self._pending):
                return np.append(inside, self._in_small_rooms(count, scope, text))
        return self._scan(count, scope.rows, text)

    def best_of_layer(self, count: int, scope: Scope, text: str) -> Rows:
        """When whole layers compete, a passage far behind those of the other can only win by its words.

        So a large layer is never scanned. Notes are sought much further than manuals, as the router favours them.
        """
        if scope.size <= self._most_scanned:
            return self._scan(count, scope.rows, text)
        inside = self._among_the_nearest(2 * count, scope, text)
        if scope.filters.layer != "knowledge" and len(inside) < count // 2:
            inside = self._among_the_nearest(max(_REACH_FOR_NOTES, 2 * count), scope, text)
        return np.append(inside[:count], self._in_small_rooms(count, scope, text))

    def _nearest(self, count: int, text: str) -> Future[list[int]]:
        if (text, count) not in self._answers:
            session, vector = self._at_hand.session, self._vector(text)
            self._answers[text, count] = self._asker.submit(lambda: session.nearest(vector.result(), count))
        return self._answers[text, count]

    def _among_the_nearest(self, fetch: int, scope: Scope, text: str) -> Rows:
        return scope.among(self._layout.rows(self._nearest(fetch, text).result()))

    def _in_small_rooms(self, count: int, scope: Scope, text: str) -> Rows:
        return self._scan(count // 3, scope.among(self._layout.in_the_smallest_rooms), text)

    def _scan(self, count: int, rows: Rows, text: str) -> Rows:
        embedded = ~np.isnan(cosines := self.cosines(rows, text))
        return highest(rows[embedded], cosines[embedded], count)

    def _to_fetch(self, count: int, scope: Scope) -> int | None:
        """From Chroma. None if the scope is better scanned."""
        if scope.size <= self._most_scanned:
            return None
        total = self._layout.total
        fetch = count if scope.size == total else 2 * count * total // scope.size
        return fetch if fetch <= max(_MAX_OVER_FETCH, count) else None
