"""Candidates by meaning, within a scope.

Chroma is never given a filter: it answers thirty times slower with one. A small scope is scanned
exactly instead, and for a large one Chroma is asked for enough that the scope's share will do.

Chroma's graph also tends to lose a vector that is unlike all others, such as one note among manuals.
Those live in small rooms, so the smallest rooms are always scanned exactly as well.
"""

import heapq
import sqlite3
from collections.abc import Collection
from concurrent.futures import Executor
from functools import cache

import numpy as np

from cortexd.index.session import Session
from cortexd.search.catalogue import Keys
from cortexd.search.scope import Scope
from cortexd.store.database import IN_LIST, as_list

_SCANNED_EXACTLY = 3000
_MAX_OVER_FETCH = 4000
_REACH_FOR_NOTES = 1000


class Meaning:
    """`asker` puts the questions to the worker, which answers them while the keywords are looked up."""

    def __init__(self, session: Session, asker: Executor, text: str, *, index_is_whole: bool) -> None:
        def nearest(count: int) -> Keys:
            return np.array(session.nearest(vector.result(), count), dtype=np.int64)

        self._index_is_whole = index_is_whole
        self._session = session
        self._vector = vector = asker.submit(session.embed_query, text)
        self._nearest = cache(lambda count: asker.submit(nearest, count))

    def cosines(self, hashes: Collection[str]) -> dict[str, float]:
        return self._session.cosines(self._vector.result(), hashes)

    def look_ahead(self, count: int, scope: Scope, *, layers_compete: bool) -> None:
        if fetch := _to_fetch(count, scope):
            self._nearest(2 * count if layers_compete else fetch)

    def best(self, db: sqlite3.Connection, count: int, scope: Scope) -> list[int]:
        if fetch := _to_fetch(count, scope):
            inside = self._among_the_nearest(fetch, scope)[:count]
            if len(inside) >= count // 2 or (len(self._nearest(fetch).result()) < fetch and not self._index_is_whole):
                return inside + self._in_small_rooms(db, count, scope)
        return self._scan(db, count, scope.keys)

    def best_of_layer(self, db: sqlite3.Connection, count: int, scope: Scope) -> list[int]:
        """When whole layers compete, a passage far behind those of the other can only win by its words.

        So a large layer is never scanned. Notes are sought much further than manuals, as the router favours them.
        """
        are_notes = scope.filters.layer != "knowledge"
        if are_notes and scope.size <= _SCANNED_EXACTLY:
            return self.best(db, count, scope)
        inside = self._among_the_nearest(2 * count, scope)
        if are_notes and len(inside) < count // 2:
            inside = self._among_the_nearest(max(_REACH_FOR_NOTES, 2 * count), scope)
        return inside[:count] + self._in_small_rooms(db, count, scope)

    def _among_the_nearest(self, fetch: int, scope: Scope) -> list[int]:
        keys = self._nearest(fetch).result()
        inside: list[int] = keys[scope.holds(keys)].tolist()
        return inside

    def _in_small_rooms(self, db: sqlite3.Connection, count: int, scope: Scope) -> list[int]:
        keys = scope.layout.in_the_smallest_rooms
        return self._scan(db, count // 3, keys[scope.holds(keys)])

    def _scan(self, db: sqlite3.Connection, count: int, keys: Keys) -> list[int]:
        rows = db.execute(f"SELECT key, vector_hash FROM drawers WHERE key {IN_LIST}", [as_list(keys.tolist())])
        best: list[tuple[float, int]] = []
        while page := rows.fetchmany(_SCANNED_EXACTLY):
            cosines = self.cosines([text_hash for _, text_hash in page])
            scored = [(cosines[text_hash], key) for key, text_hash in page if text_hash in cosines]
            best = heapq.nlargest(count, best + scored)
        return [key for _, key in best]


def _to_fetch(count: int, scope: Scope) -> int | None:
    """From Chroma. None if the scope is better scanned."""
    if scope.size <= _SCANNED_EXACTLY:
        return None
    fetch = count if scope.size == scope.total else 2 * count * scope.total // scope.size
    return fetch if fetch <= max(_MAX_OVER_FETCH, count) else None
