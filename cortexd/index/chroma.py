"""The Chroma collection: drawer keys and their vectors, no text. Loaded by the index worker alone."""

import os
from contextlib import AbstractContextManager, nullcontext
from typing import cast
from urllib.parse import urlsplit

import chromadb
import numpy as np
from chromadb.api import ClientAPI
from chromadb.api.client import Client
from chromadb.config import Settings

from cortexd.index.generation import Generation
from cortexd.index.seal import unsealed
from cortexd.index.vectors import Vectors


def _connect(generation: Generation) -> ClientAPI:
    os.chdir(generation.folder)  # Chroma's settings would read a .env in the current folder
    settings = Settings(anonymized_telemetry=False)
    if not generation.collection:
        return chromadb.PersistentClient(generation.folder, settings)
    url = generation.collection.url
    # Past any proxy, as the daemon's heartbeats go.
    others = os.environ.get("no_proxy") or os.environ.get("NO_PROXY") or "localhost"
    os.environ["no_proxy"] = ",".join(dict.fromkeys([*others.split(","), str(urlsplit(url).hostname)]))
    return chromadb.HttpClient(url, settings=settings)


class ChromaIndex:
    def __init__(self, generation: Generation) -> None:
        self._generation = generation
        with self._writing():
            self._client = _connect(generation)
            # A denser graph than the default, which loses more of the vectors that are unlike the rest.
            self._collection = self._client.get_or_create_collection(
                generation.collection.name if generation.collection else "drawers",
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

    def _writing(self) -> AbstractContextManager[None]:
        """Unseals the index folder for a write. A Chroma server looks after its own files."""
        return nullcontext() if self._generation.collection else unsealed(self._generation.folder)

    def close(self) -> None:
        cast(Client, self._client).close()

    def apply(self, keys: list[int], vectors: Vectors, removed: list[int]) -> None:
        size = self._client.get_max_batch_size()
        with self._writing():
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
