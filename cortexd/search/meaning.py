"""Candidates by meaning, within a scope.

Chroma is never given a filter: it answers thirty times slower with one. A small scope is scanned
exactly instead, and for a large one Chroma is asked for enough that the scope's share will do.

Chroma's graph also tends to lose a vector that is unlike all others, such as one note among manuals.
Those live in small rooms, so the smallest rooms are always scanned exactly as well.
"""

import heapq
import sqlite3
from collections.abc import Collection
from functools import cache
from itertools import accumulate

import numpy as np

from cortexd.index.session import Session
from cortexd.search.scope import Scope
from cortexd.store.database import as_list

_SCANNED_EXACTLY = 3000
_MAX_OVER_FETCH = 4000
_REACH_FOR_NOTES = 1000
# By key, or SQLite would rather walk a whole layer.
_IN_ROOMS = """key IN (SELECT key FROM drawers
    WHERE (wing, room) IN (SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)))"""


class Meaning:
    def __init__(self, session: Session, text: str, *, index_is_whole: bool) -> None:
        self._index_is_whole = index_is_whole
        self._session = session
        self._vector = session.embed_query(text)
        self._nearest = cache(lambda count: np.array(session.nearest(self._vector, count), dtype=np.int64))
        self._smallest_rooms = cache(_smallest_rooms)

    def cosines(self, hashes: Collection[str]) -> dict[str, float]:
        return self._session.cosines(self._vector, hashes)

    def best(self, db: sqlite3.Connection, count: int, scope: Scope) -> list[int]:
        if scope.size > _SCANNED_EXACTLY:
            fetch = count if scope.size == scope.total else 2 * count * scope.total // scope.size
            if fetch <= max(_MAX_OVER_FETCH, count):
                inside = self._among_the_nearest(fetch, scope)[:count]
                if len(inside) >= count // 2 or (len(self._nearest(fetch)) < fetch and not self._index_is_whole):
                    return inside + self._in_small_rooms(db, count, scope)
        return self._scan(db, count, *scope.filters.sql())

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
        keys = self._nearest(fetch)
        inside: list[int] = keys[scope.holds(keys)].tolist()
        return inside

    def _in_small_rooms(self, db: sqlite3.Connection, count: int, scope: Scope) -> list[int]:
        condition, parameters = scope.filters.sql()
        rooms = as_list(self._smallest_rooms(db))
        return self._scan(db, count // 3, f"{_IN_ROOMS} AND {condition}", [rooms, *parameters])

    def _scan(self, db: sqlite3.Connection, count: int, condition: str, parameters: list[object]) -> list[int]:
        rows = db.execute(f"SELECT key, vector_hash FROM drawers WHERE {condition}", parameters)
        best: list[tuple[float, int]] = []
        while page := rows.fetchmany(_SCANNED_EXACTLY):
            cosines = self.cosines([text_hash for _, text_hash in page])
            scored = [(cosines[text_hash], key) for key, text_hash in page if text_hash in cosines]
            best = heapq.nlargest(count, best + scored)
        return [key for _, key in best]


def _smallest_rooms(db: sqlite3.Connection) -> list[tuple[str, str]]:
    rooms = db.execute("SELECT wing, room, count(*) FROM drawers GROUP BY wing, room ORDER BY 3").fetchall()
    totals = accumulate(size for _, _, size in rooms)
    return [
        (wing, room) for (wing, room, _), total in zip(rooms, totals, strict=True) if total <= _SCANNED_EXACTLY // 2
    ]
