"""The vectors that searches have needed, as one matrix. A byte a dimension moves a cosine by about 0.001."""

import sqlite3
import threading

import numpy as np

from cortexd.index.session import IndexSession
from cortexd.index.vectors import Vectors
from cortexd.search.arrays import Rows, grown, highest
from cortexd.search.snapshot import SearchSnapshot
from cortexd.store.database import IN_LIST, as_list

_MIN_BYTES = 48 * 2**20
"""The cache's smallest size. It grows with the palace, or each large scan would read it all anew."""
_PAGE = 512
"""Rows for each step of a scan, so few that their floats stay in the processor's cache."""


class VectorCache:
    """The cache for one index session, and the snapshots of one lineage."""

    def __init__(self, session: IndexSession, lineage: object) -> None:
        self.session, self.lineage = session, lineage
        self._lock = threading.Lock()
        self._slot_of = np.zeros(1, np.int32)
        self._bytes = np.zeros((0, 0), np.int8)
        self._scales = np.zeros(0, np.float32)
        self._used = 1

    def cosines(self, db: sqlite3.Connection, snapshot: SearchSnapshot, rows: Rows, vector: Vectors) -> Vectors:
        """The cosine of each row with a vector, or with each of several. NaN for a passage that is not embedded."""
        cosines = np.empty((*vector.shape[:-1], len(rows)), np.float32)
        for start in range(0, len(rows), _PAGE):
            page = rows[start : start + _PAGE]
            with self._lock:
                self._make_room(snapshot, vector.shape[-1])
                slots = self._slot_of.take(page)
                if not slots.all() and len(unread := np.unique(page[(slots == 0) & (page > 0)])):
                    self._read(db, snapshot, unread)
                    slots = self._slot_of.take(page)
                stored, scales = self._bytes.take(slots, axis=0), self._scales.take(slots)
            cosines[..., start : start + _PAGE] = (stored.astype(np.float32) @ vector.T).T * scales
        return cosines

    def neighbours(
        self, db: sqlite3.Connection, snapshot: SearchSnapshot, vectors: Vectors, count: int
    ) -> list[list[tuple[int, float]]]:
        rows, found = np.flatnonzero(snapshot.columns.group), []
        for cosines in self.cosines(db, snapshot, rows, vectors):
            embedded = np.flatnonzero(~np.isnan(cosines))
            best = highest(embedded, cosines[embedded], count)
            best = best[np.argsort(-cosines[best])]
            found.append(list(zip(snapshot.columns.key[rows[best]].tolist(), cosines[best].tolist(), strict=True)))
        return found

    def _make_room(self, snapshot: SearchSnapshot, dimensions: int) -> None:
        if len(self._bytes) < snapshot.total + 2 * _PAGE:  # memory is taken only as it is filled
            slots = max(_MIN_BYTES // dimensions, snapshot.total * 5 // 4 + 2 * _PAGE)
            self._bytes, self._scales = np.zeros((slots, dimensions), np.int8), np.zeros(slots, np.float32)
            self._scales[0], self._slot_of[:], self._used = np.nan, 0, 1
        if len(self._slot_of) < len(snapshot):
            self._slot_of = grown(self._slot_of, len(snapshot) + _PAGE)
        if self._used + _PAGE > len(self._bytes):
            self._slot_of[:], self._used = 0, 1

    def _read(self, db: sqlite3.Connection, snapshot: SearchSnapshot, rows: Rows) -> None:
        sql = f"SELECT key, vector_hash FROM drawers WHERE key {IN_LIST}"
        hashes = dict(db.execute(sql, [as_list(snapshot.columns.key[rows].tolist())]).fetchall())
        found, vectors = self.session.cache.as_matrix(self.session.model, set(hashes.values()))
        if found:
            slots = slice(self._used, self._used + len(found))
            self._scales[slots] = np.maximum(np.maximum(vectors.max(axis=1), -vectors.min(axis=1)), 1e-9) / 127
            vectors /= self._scales[slots, np.newaxis]
            self._bytes[slots] = np.rint(vectors, out=vectors)
            slot_of = dict(zip(found, range(slots.start, slots.stop), strict=True))
            self._slot_of[snapshot.rows(list(hashes))] = [slot_of.get(text_hash, 0) for text_hash in hashes.values()]
            self._used = slots.stop
