"""The Chroma collection: drawer keys and their vectors, no text. Loaded by the index worker alone."""

import os

import chromadb
import numpy as np
from chromadb.config import Settings

from cortexd.index.seal import unsealed
from cortexd.index.vectors import Vectors


class ChromaIndex:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        os.chdir(folder)  # Chroma's settings would read a .env in the current folder
        with unsealed(folder):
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

    def apply(self, keys: list[int], vectors: Vectors, removed: list[int]) -> None:
        size = self._client.get_max_batch_size()
        with unsealed(self._folder):
            for start in range(0, len(removed), size):
                self._collection.delete([str(key) for key in removed[start : start + size]])
            for start in range(0, len(keys), size):
                ids = [str(key) for key in keys[start : start + size]]
                self._collection.upsert(ids, embeddings=vectors[start : start + size])

    def nearest(self, vector: Vectors, count: int) -> list[int]:
        found = self._collection.query(query_embeddings=vector, n_results=count, include=[])
        return [int(key) for key in found["ids"][0]]

    def neighbours(self, vectors: Vectors, count: int) -> list[list[tuple[int, float]]]:
        found = self._collection.query(query_embeddings=vectors, n_results=count, include=["distances"])
        return [
            [(int(key), 1 - distance) for key, distance in zip(keys, distances, strict=True)]
            for keys, distances in zip(found["ids"], found["distances"] or [], strict=True)
        ]

    def holds(self, keys: list[int], vectors: Vectors) -> bool:
        """Whether each key has its vector, up to the cache's rounding."""
        found = self._collection.get([str(key) for key in keys], include=["embeddings"])
        stored = dict(zip(found["ids"], np.asarray(found["embeddings"]), strict=True))
        return len(stored) == len(keys) and np.allclose([stored[str(key)] for key in keys], vectors, atol=0.002)

    def count(self) -> int:
        return self._collection.count()
