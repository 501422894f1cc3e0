"""The Chroma collection: drawer keys and their vectors, no text. Loaded by the index worker alone."""

import os
from pathlib import Path

import chromadb
from chromadb.config import Settings

from cortexd.index.generations import WRITE_MARKER
from cortexd.index.vectors import Vectors


class ChromaIndex:
    def __init__(self, folder: str) -> None:
        self._marker = Path(folder, WRITE_MARKER)
        self._marker.touch()
        os.chdir(folder)  # Chroma's settings would read a .env in the current folder
        self._client = chromadb.PersistentClient(folder, Settings(anonymized_telemetry=False))
        # A denser graph than the default, which loses more of the vectors that are unlike the rest.
        self._collection = self._client.get_or_create_collection(
            "drawers",
            configuration={
                "hnsw": {
                    "space": "cosine",
                    "num_threads": 1,
                    "max_neighbors": 32,
                    "ef_construction": 200,
                    "ef_search": 200,
                }
            },
            embedding_function=None,
        )
        self._marker.unlink()

    def apply(self, keys: list[int], vectors: Vectors, removed: list[int]) -> None:
        self._marker.touch()
        size = self._client.get_max_batch_size()
        for start in range(0, len(removed), size):
            self._collection.delete([str(key) for key in removed[start : start + size]])
        for start in range(0, len(keys), size):
            ids = [str(key) for key in keys[start : start + size]]
            self._collection.upsert(ids, embeddings=vectors[start : start + size])
        self._marker.unlink()

    def nearest(self, vector: Vectors, count: int) -> list[int]:
        found = self._collection.query(query_embeddings=vector, n_results=count, include=[])
        return [int(key) for key in found["ids"][0]]

    def count(self) -> int:
        return self._collection.count()
