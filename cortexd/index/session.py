"""A running worker with its model and its index folder. Whoever holds one sees a single model's vectors."""

import os
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from cortexd.common.atomic_write import has_room
from cortexd.common.errors import CortexError
from cortexd.index.cache import EmbeddingCache
from cortexd.index.generation import Generation
from cortexd.index.vectors import Vectors
from cortexd.index.worker_pool import PalaceChannel, WorkerLease
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.store import Store, get_meta, set_meta

DISK_FULL = "The disk is full."

_ROWS_PER_BATCH = 256
_EMBEDDINGS_PER_THREAD = 24
_ROOM_TO_WRITE = 4 * 2**20
_QUEUED = """
    SELECT queue.key, drawer, queue.source, vector_hash, plain
    FROM index_queue AS queue LEFT JOIN drawers ON drawers.key = drawer"""


def has_room_to_index(store: Store) -> bool:
    """Whether the disk has room for a write. Chroma does not survive one that fails halfway."""
    return has_room(os.path.dirname(store.path), _ROOM_TO_WRITE)


@dataclass
class IndexSession:
    store: Store
    cache: EmbeddingCache
    worker: WorkerLease
    model: str
    generation: Generation
    embedded: Counter[int | None]
    """How many passages were embedded, by source."""
    writing: threading.Lock = field(default_factory=threading.Lock)

    def embed_query(self, text: str) -> Vectors:
        vector: Vectors = self.worker.quick.call("embed", [text], 0)[0]
        return vector

    def nearest(self, vector: Vectors, count: int) -> list[int]:
        keys: list[int] = self.worker.quick.call("nearest", vector, count)
        return keys

    def neighbours(self, vectors: Vectors, count: int) -> list[list[tuple[int, float]]]:
        """For each vector the nearest keys, with their cosines. Searches do not queue behind this."""
        found: list[list[tuple[int, float]]] = self.worker.bulk.call("neighbours", vectors, count)
        return found

    def holds(self, keys: list[int], vectors: Vectors, *, in_bulk: bool) -> bool:
        return bool((self.worker.bulk if in_bulk else self.worker.quick).call("holds", keys, vectors))

    def count(self) -> int:
        return int(self.worker.quick.call("count"))

    def index_next(self, threads: int, *, urgent: bool = False) -> bool:
        """Work off the head of the queue. False if it was empty."""
        order = f"ORDER BY priority DESC, queue.key DESC LIMIT {_ROWS_PER_BATCH}"
        return self._index(order, [], self.worker.bulk, threads, urgent=urgent)

    def index_now(self, drawer_keys: Sequence[int]) -> None:
        """Index a few drawers ahead of the queue."""
        self._index(f"WHERE drawer {IN_LIST}", [as_list(drawer_keys)], self.worker.quick, 0)

    def _index(
        self, selection: str, parameters: list[str], channel: PalaceChannel, threads: int, *, urgent: bool = False
    ) -> bool:
        with self.store.read() as db:
            rows = db.execute(f"{_QUEUED} {selection}", parameters).fetchall()
        if not rows:
            return False
        if not has_room_to_index(self.store):
            raise CortexError("storage", DISK_FULL)
        vectors = self.cache.get(self.model, {row["vector_hash"] for row in rows})
        unseen = {row["vector_hash"]: row for row in rows if row["plain"] and row["vector_hash"] not in vectors}
        waiting, size = list(unseen.values()), _EMBEDDINGS_PER_THREAD * max(threads, 1)
        if batch := waiting[:size]:
            ahead = [row["plain"] for row in waiting[size : 2 * size]] if urgent else []
            computed = channel.call("embed", [row["plain"] for row in batch], threads, ahead)
            fresh = dict(zip((row["vector_hash"] for row in batch), computed, strict=True))
            self.embedded.update(unseen[text_hash]["source"] for text_hash in self.cache.put(self.model, fresh))
            vectors |= fresh
        ready = {
            row["key"]: (row["drawer"], vectors.get(row["vector_hash"]))
            for row in rows
            if row["vector_hash"] is None or row["vector_hash"] in vectors
        }
        self._write(ready, channel)
        return True

    def _write(self, ready: dict[int, tuple[int, Vectors | None]], channel: PalaceChannel) -> None:
        with self.writing:
            # A drawer that changed while we embedded has a new place in the queue; leave it to that.
            with self.store.read() as db:
                current = column(db, f"SELECT key FROM index_queue WHERE key {IN_LIST}", [as_list(ready)])
            entries = [ready[key] for key in current]
            present = {drawer: vector for drawer, vector in entries if vector is not None}
            removed = [drawer for drawer, vector in entries if vector is None]
            channel.call("apply", list(present), np.array(list(present.values())), removed)
            with self.store.write() as db:
                db.execute(f"DELETE FROM index_queue WHERE key {IN_LIST}", [as_list(current)])
                if removed:
                    set_meta(db, "index_removals", str(int(get_meta(db, "index_removals") or 0) + len(removed)))
