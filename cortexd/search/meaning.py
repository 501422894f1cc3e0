"""Candidates by meaning, within a scope.

Chroma is never given a filter: it answers thirty times slower with one. A small scope is scanned
exactly instead, and for a large one Chroma is asked for enough that the scope's share will do.
"""

import heapq
import sqlite3
from collections.abc import Collection

import numpy as np

from cortexd.index.session import Session
from cortexd.search.scope import Scope

_SCANNED_EXACTLY = 600
_MAX_OVER_FETCH = 4000
_SCAN_PAGE = 5000


class Meaning:
    def __init__(self, session: Session, text: str) -> None:
        self._session = session
        self._vector = session.embed_query(text)

    def cosines(self, hashes: Collection[str]) -> dict[str, float]:
        return self._session.cosines(self._vector, hashes)

    def best(self, db: sqlite3.Connection, count: int, scope: Scope, *, index_is_whole: bool) -> list[int]:
        if scope.size > _SCANNED_EXACTLY:
            fetch = count if scope.size == scope.total else 2 * count * scope.total // scope.size
            if fetch <= max(_MAX_OVER_FETCH, count):
                keys = np.array(self._session.nearest(self._vector, fetch), dtype=np.int64)
                inside: list[int] = keys[scope.holds(keys)][:count].tolist()
                if len(inside) >= count // 2 or (len(keys) < fetch and not index_is_whole):
                    return inside
        return self._scan(db, count, scope)

    def _scan(self, db: sqlite3.Connection, count: int, scope: Scope) -> list[int]:
        condition, parameters = scope.filters.sql()
        rows = db.execute(f"SELECT key, vector_hash FROM drawers WHERE {condition}", parameters)
        best: list[tuple[float, int]] = []
        while page := rows.fetchmany(_SCAN_PAGE):
            cosines = self.cosines([text_hash for _, text_hash in page])
            scored = [(cosines[text_hash], key) for key, text_hash in page if text_hash in cosines]
            best = heapq.nlargest(count, best + scored)
        return [key for _, key in best]
