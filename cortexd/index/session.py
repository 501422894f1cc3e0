"""A running worker with its model, and Chroma if the palace needs it. Its holder sees one model's vectors."""

import os
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from cortexd.common.atomic_write import has_room
from cortexd.common.errors import CortexError
from cortexd.index import queue
from cortexd.index.cache import EmbeddingCache
from cortexd.index.generation import Generation
from cortexd.index.vectors import Vectors
from cortexd.index.worker_pool import PalaceChannel, WorkerLease
from cortexd.index.worker_process import STOPPED, WorkerError
from cortexd.store.store import Store, get_meta, set_meta

DISK_FULL = "The disk is full."
LOST_VECTORS = "The embedding cache has lost vectors."

_ROWS_PER_BATCH = 256
_EMBEDDINGS_PER_THREAD = 24
_ROOM_TO_WRITE = 4 * 2**20


def has_room_to_index(store: Store) -> bool:
    """Whether the disk has room for a write. Chroma does not survive one that fails halfway."""
    return has_room(os.path.dirname(store.path), _ROOM_TO_WRITE)


@dataclass
class IndexSession:
    store: Store
    cache: EmbeddingCache
    worker: WorkerLease
    model: str
    generation: Generation | None
    """Where Chroma keeps the vectors. None while the palace is so small that searches scan it."""
    embedded: Counter[int | None]
    """How many passages were embedded, by source."""
    writing: threading.Lock = field(default_factory=threading.Lock)

    @property
    def _is_on_a_server(self) -> bool:
        """A server is kept current: a drawer stays pending until the server has it."""
        return bool(self.generation and self.generation.collection)

    def embed_query(self, text: str) -> Vectors:
        return self.begin_embedding(text)()

    def begin_embedding(self, text: str) -> Callable[[], Vectors]:
        """Has the worker start on a query. The result waits for its vector."""
        reply = self.worker.quick.begin("embed_query", text)
        return lambda: np.frombuffer(reply(), np.float32)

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
        """Embeds the head of the queue, and flushes a batch if one is full. False if there was nothing to do."""
        with self.store.read() as db:
            rows = queue.next_pending(db, _ROWS_PER_BATCH)
        self._index(rows, self.worker.bulk, threads, urgent=urgent)
        return self._flush_batch(at_least=1 if self._is_on_a_server else _ROWS_PER_BATCH) or bool(rows)

    def index_now(self, drawer_keys: Sequence[int]) -> None:
        """Index a few drawers ahead of the queue."""
        with self.store.read() as db:
            rows = queue.pending_among(db, drawer_keys)
        self._index(rows, self.worker.quick, 0)

    def flush(self, between_batches: Callable[[], object] | None = None) -> None:
        """Brings Chroma up to date with all that is embedded."""
        while self._flush_batch(at_least=_ROWS_PER_BATCH):
            if between_batches:
                between_batches()
        self._flush_batch(at_least=1)

    def _index(self, rows: list[sqlite3.Row], channel: PalaceChannel, threads: int, *, urgent: bool = False) -> None:
        if not rows:
            return
        self._check_room()
        vectors = self.cache.get(self.model, {row["vector_hash"] for row in rows})
        unseen = {row["vector_hash"]: row for row in rows if row["plain"] and row["vector_hash"] not in vectors}
        waiting, size = list(unseen.values()), _EMBEDDINGS_PER_THREAD * max(threads, 1)
        if batch := waiting[:size]:
            ahead = [row["plain"] for row in waiting[size : 2 * size]] if urgent else []
            computed = channel.call("embed", [row["plain"] for row in batch], threads, ahead)
            fresh = dict(zip((row["vector_hash"] for row in batch), computed, strict=True))
            self.embedded.update(unseen[text_hash]["source"] for text_hash in self.cache.put(self.model, fresh))
            vectors |= fresh
        ready = {row["key"]: row for row in rows if row["vector_hash"] is None or row["vector_hash"] in vectors}
        with self.writing:
            if not self.worker.is_alive():  # the queue may by now be another model's
                raise WorkerError(STOPPED)
            if self._is_on_a_server:
                self._write_to_chroma(ready, vectors, channel)
            else:
                with self.store.write() as db:
                    (queue.mark_unflushed if self.generation else queue.remove)(db, ready)

    def _flush_batch(self, *, at_least: int) -> bool:
        if not self.generation:
            return False
        with self.writing:
            with self.store.read() as db:
                rows = queue.next_unflushed(db, _ROWS_PER_BATCH)
            if len(rows) < at_least:
                return False
            self._check_room()
            hashes = {row["vector_hash"] for row in rows} - {None}
            if len(vectors := self.cache.get(self.model, hashes)) < len(hashes):
                raise WorkerError(LOST_VECTORS)
            self._write_to_chroma({row["key"]: row for row in rows}, vectors, self.worker.bulk)
            return True

    def _write_to_chroma(
        self, rows: dict[int, sqlite3.Row], vectors: dict[str, Vectors], channel: PalaceChannel
    ) -> None:
        # A drawer that changed while we embedded has a new place in the queue; leave it to that.
        with self.store.read() as db:
            current = queue.still_queued(db, rows)
        hashes = {rows[key]["drawer"]: rows[key]["vector_hash"] for key in current}
        present = {drawer: vectors[text_hash] for drawer, text_hash in hashes.items() if text_hash}
        removed = [drawer for drawer in hashes if drawer not in present]
        channel.call("apply", list(present), np.array(list(present.values())), removed)
        with self.store.write() as db:
            queue.remove(db, current)
            if removed:
                set_meta(db, "index_removals", str(int(get_meta(db, "index_removals") or 0) + len(removed)))

    def _check_room(self) -> None:
        if not has_room_to_index(self.store):
            raise CortexError("storage", DISK_FULL)
