"""Candidates by meaning, within a scope.

Up to some size a scope is scanned, which is exact and faster than asking Chroma. For a larger one Chroma is asked for
enough that the scope's share will do. It is never given a filter: it answers thirty times slower with one.

Chroma's graph tends to lose a vector that is unlike all others, such as one note among manuals.
Those live in small rooms, so the smallest rooms are always scanned as well. So is what Chroma has yet to get.
"""

import sqlite3
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import cached_property

import numpy as np

from cortexd.index import queue
from cortexd.index.vectors import Vectors
from cortexd.search.arrays import Mask, Rows, Scores, highest, parse_keys
from cortexd.search.scope import Scope
from cortexd.search.snapshot import SearchSnapshot
from cortexd.search.vector_cache import VectorCache

Wordings = tuple[str, ...]
"""The wordings of one question. A passage's cosine is the mean of its cosines with each."""

_SCANNED_BESIDE_CHROMA = 20_000
_SCANNED_WHILE_INDEXING = 3000
"""A lower limit while many vectors are missing, since a scan must first list them."""
_MAX_OVER_FETCH = 4000
_REACH_FOR_NOTES = 1000


class SemanticSearch:
    """One query's search by meaning. `executor` asks Chroma while the keywords are looked up."""

    def __init__(
        self,
        db: sqlite3.Connection,
        snapshot: SearchSnapshot,
        vector_cache: VectorCache,
        executor: Executor,
        pending: int,
        scan_limit: int,
        embedded: dict[tuple[str, str], Vectors],
    ) -> None:
        self._db, self._snapshot, self._vector_cache = db, snapshot, vector_cache
        self._executor, self._pending = executor, pending
        quicker = _SCANNED_WHILE_INDEXING if pending > _SCANNED_WHILE_INDEXING else _SCANNED_BESIDE_CHROMA
        self._most_scanned = min(scan_limit, quicker) if vector_cache.session.generation else snapshot.total
        self._embedded = embedded
        self._session = vector_cache.session
        self._begun: dict[str, Callable[[], Vectors]] = {}
        self._answers: dict[tuple[Wordings, int], Future[list[int]]] = {}

    def begin(self, text: str) -> None:
        """Has the worker embed a wording, while the keywords are looked up."""
        if (self._session.model, text) not in self._embedded and text not in self._begun:
            self._begun[text] = self._session.begin_embedding(text)

    def _embedding(self, text: str) -> Vectors:
        self.begin(text)
        if (self._session.model, text) not in self._embedded:
            self._embedded[self._session.model, text] = self._begun[text]()
        return self._embedded[self._session.model, text]

    def _vector(self, wordings: Wordings) -> Vectors:
        mean: Vectors = np.mean([*map(self._embedding, wordings)], axis=0)
        return mean

    def cosines(self, rows: Rows, wordings: Wordings) -> Scores:
        """The query's cosine with each row. NaN where there is no vector."""
        vector = self._vector(wordings)
        cosines = self._vector_cache.cosines(self._db, self._snapshot, rows.ravel(), vector)
        return cosines.reshape(rows.shape).astype(float)

    def look_ahead(self, count: int, scope: Scope, wordings: Wordings, *, layers_compete: bool) -> None:
        for text in wordings:
            self.begin(text)
        if fetch := self._to_fetch(count, scope):
            self._nearest(2 * count if layers_compete else fetch, wordings)

    def best(self, count: int, scope: Scope, wordings: Wordings) -> Rows:
        if fetch := self._to_fetch(count, scope):
            inside = self._among_the_nearest(fetch, scope, wordings)[:count]
            if len(inside) >= count // 2 or (len(self._nearest(fetch, wordings).result()) < fetch and self._pending):
                return np.append(inside, self._beside_chroma(count, scope, wordings))
        return self._scan(count, scope.rows, wordings)

    def best_of_layer(self, count: int, scope: Scope, wordings: Wordings) -> Rows:
        """The nearest rows when layers compete. A passage far behind the other layer's can only win by words.

        So a large layer is never scanned. Notes are sought much further than manuals, as the router favours them.
        """
        if scope.size <= self._most_scanned:
            return self._scan(count, scope.rows, wordings)
        inside = self._among_the_nearest(2 * count, scope, wordings)
        if scope.filters.layer != "knowledge" and len(inside) < count // 2:
            inside = self._among_the_nearest(max(_REACH_FOR_NOTES, 2 * count), scope, wordings)
        return np.append(inside[:count], self._beside_chroma(count, scope, wordings))

    def _nearest(self, count: int, wordings: Wordings) -> Future[list[int]]:
        if (wordings, count) not in self._answers:
            nearest = self._session.nearest
            self._answers[wordings, count] = self._executor.submit(lambda: nearest(self._vector(wordings), count))
        return self._answers[wordings, count]

    def _among_the_nearest(self, fetch: int, scope: Scope, wordings: Wordings) -> Rows:
        return scope.among(self._snapshot.rows(self._nearest(fetch, wordings).result()))

    def _beside_chroma(self, count: int, scope: Scope, wordings: Wordings) -> Rows:
        in_small_rooms = self._scan(count // 3, scope.among(self._snapshot.in_the_smallest_rooms), wordings)
        return np.append(in_small_rooms, self._scan(count, scope.among(self._unflushed), wordings))

    @cached_property
    def _unflushed(self) -> Rows:
        return self._snapshot.rows(queue.unflushed_drawers(self._db))

    @cached_property
    def _is_pending(self) -> Mask:
        is_pending = np.zeros(len(self._snapshot), bool)
        is_pending[self._snapshot.rows(parse_keys(queue.pending_drawers(self._db)))] = True
        return is_pending

    def _scan(self, count: int, rows: Rows, wordings: Wordings) -> Rows:
        if min(self._pending, len(rows)) > _SCANNED_WHILE_INDEXING:  # each would be sought in the cache, in vain
            rows = rows[~self._is_pending[rows]]
        embedded = ~np.isnan(cosines := self.cosines(rows, wordings))
        return highest(rows[embedded], cosines[embedded], count)

    def _to_fetch(self, count: int, scope: Scope) -> int | None:
        """How many neighbours to fetch from Chroma, or None if the scope is better scanned."""
        if scope.size <= self._most_scanned:
            return None
        total = self._snapshot.total
        fetch = count if scope.size == total else 2 * count * total // scope.size
        return fetch if fetch <= max(_MAX_OVER_FETCH, count) else None
