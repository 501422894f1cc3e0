"""Embeddings by model and content hash, so that a rename or a rebuild embeds nothing.

They live outside cortex.db and outside index/, and so outlive the replacement of either.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

import numpy as np

from cortexd.common.errors import CortexError
from cortexd.index.vectors import Vectors
from cortexd.store.database import IN_LIST, Database, as_list, delete_files, scalar

SPARE_VECTORS = 50_000
"""Vectors that no drawer or backup uses are kept up to this number, for the next branch switch."""

_MIGRATIONS = [
    """CREATE TABLE embeddings (
        key INTEGER PRIMARY KEY,
        model TEXT NOT NULL,
        hash TEXT NOT NULL,
        vector BLOB NOT NULL,  -- little-endian float16
        UNIQUE (model, hash)
    )"""
]


class EmbeddingCache:
    def __init__(self, path: str) -> None:
        self._path = path
        try:
            self._database = Database(path, _MIGRATIONS, durable=False)
        except CortexError as error:
            if error.reason != "damaged":
                raise
            self._create_anew()

    @property
    def damaged(self) -> bool:
        return self._database.damage is not None

    def start_over(self) -> None:
        self._database.close()
        self._create_anew()

    def _create_anew(self) -> None:
        delete_files(self._path)
        self._database = Database(self._path, _MIGRATIONS, durable=False)

    @contextmanager
    def _noting_damage(self) -> Iterator[None]:
        try:
            yield
        except CortexError as error:
            if error.reason != "damaged":
                raise
            raise CortexError("unavailable", "The embedding cache is damaged and is being refilled.") from error

    def get(self, model: str, hashes: Collection[str]) -> dict[str, Vectors]:
        return dict(zip(*self.as_matrix(model, hashes), strict=True))

    def as_matrix(self, model: str, hashes: Collection[str]) -> tuple[list[str], Vectors]:
        """The hashes that have a vector, and a row for each."""
        sql = f"SELECT hash, vector FROM embeddings WHERE model = ? AND hash {IN_LIST}"
        with self._noting_damage(), self._database.read() as db:
            rows = db.execute(sql, [model, as_list(hashes)]).fetchall()
        matrix = np.frombuffer(b"".join(row[1] for row in rows), "<f2").astype(np.float32)
        return [row[0] for row in rows], matrix.reshape(len(rows), -1 if rows else 0)

    def put(self, model: str, vectors: dict[str, Vectors]) -> list[str]:
        """Stores vectors, and returns the hashes that were new. An `add` and the queue can race for one passage."""
        sql = "INSERT OR IGNORE INTO embeddings (model, hash, vector) VALUES (?, ?, ?)"
        with self._noting_damage(), self._database.write() as db:
            return [
                text_hash
                for text_hash, vector in vectors.items()
                if db.execute(sql, [model, text_hash, vector.astype("<f2").tobytes()]).rowcount
            ]

    def count(self) -> int:
        with self._noting_damage(), self._database.read() as db:
            return int(scalar(db, "SELECT count(*) FROM embeddings"))

    def erase(self, hashes: Collection[str]) -> None:
        """Erases these vectors for every model, and from free space too: a vector gives much of its text away."""
        try:
            with self._database.write() as db:
                db.execute(f"DELETE FROM embeddings WHERE hash {IN_LIST}", [as_list(hashes)])
            self._database.wipe_free_space()
        except CortexError:
            if not self.damaged:
                raise
            self.start_over()

    def prune(self, model: str, in_use: Collection[str], spare: int) -> None:
        with self._noting_damage(), self._database.write() as db:
            db.execute(
                f"""DELETE FROM embeddings WHERE key IN (
                    SELECT key FROM embeddings WHERE NOT (model = ? AND hash {IN_LIST})
                    ORDER BY key DESC LIMIT -1 OFFSET ?)""",
                [model, as_list(in_use), spare],
            )

    def release_memory(self) -> None:
        self._database.release_memory()

    def close(self) -> None:
        self._database.close()
