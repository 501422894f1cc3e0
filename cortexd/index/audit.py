"""Checks the vector index against the store. Damaged Chroma files can open well and answer wrongly.

Each check says what is wrong, if anything.
"""

from collections.abc import Callable, Mapping

import numpy as np

from cortexd.common.phrases import counted
from cortexd.index import queue, seal
from cortexd.index.session import LOST_VECTORS, IndexSession
from cortexd.store import drawers
from cortexd.store.database import IN_LIST, as_list, column, scalar

_PAGE = 200
_SAMPLE = 40
_FOUND_WITHIN = 20
_SAME_VECTOR = 0.95  # a quantised model varies a little between machines
_LENGTH_ERROR = 0.005  # rounding to float16 leaves a tenth of this
_WRONG_IN_CACHE = "The embedding cache holds wrong vectors."
_INDEXED = "FROM drawers WHERE key NOT IN (SELECT drawer FROM index_queue)"


def quick_check(session: IndexSession) -> str | None:
    with session.writing, session.store.read() as db:
        if session.generation:
            if not seal.is_intact(session.generation.folder):
                return "One of its files is missing or cut short."
            vectors, stored = session.count(), drawers.count(db)
            if abs(vectors - stored) > scalar(db, "SELECT count(*) FROM index_queue"):
                return f"It has {counted(vectors, 'vector')} for {counted(stored, 'drawer')}."
        chosen = f"SELECT key {_INDEXED} ORDER BY random() LIMIT {_SAMPLE}"
        sample = dict(db.execute(f"SELECT key, vector_hash FROM drawers WHERE key IN ({chosen})").fetchall())
        return (_wrong_vectors(session, sample) or _wrong_answers(session, sample)) if sample else None


def full_check(session: IndexSession, between_pages: Callable[[], object] | None = None) -> str | None:
    """Compares every vector, since a few wrong pages would slip past a sample.

    With `between_pages` it is background work, and searches do not queue behind it.
    """
    session.flush(between_pages)
    sql, last_key = f"SELECT key, vector_hash {_INDEXED} AND key > ? ORDER BY key LIMIT {_PAGE}", 0
    while True:
        with session.writing, session.store.read() as db:
            if not (page := dict(db.execute(sql, [last_key]).fetchall())):
                return None
            if fault := _wrong_vectors(session, page, in_bulk=bool(between_pages)):
                return fault
        if between_pages:
            between_pages()
        last_key = max(page)


def cache_check(session: IndexSession) -> str | None:
    """Embeds a sample again, to check the embedding cache that the other checks trust."""
    with session.store.read() as db:
        sample = db.execute(f"SELECT vector_hash, plain {queue.EMBEDDED} ORDER BY random() LIMIT {_SAMPLE}").fetchall()
    cached = session.cache.get(session.model, [text_hash for text_hash, _ in sample])
    for text_hash, plain in sample:
        if text_hash not in cached or cached[text_hash] @ session.embed_query(plain) < _SAME_VECTOR:
            return _WRONG_IN_CACHE
    return None


def _wrong_vectors(session: IndexSession, hashes: Mapping[int, str], *, in_bulk: bool = False) -> str | None:
    cached = session.cache.get(session.model, set(hashes.values()))
    if cached.keys() != set(hashes.values()):
        return LOST_VECTORS
    vectors = np.array([cached[text_hash] for text_hash in hashes.values()])
    is_unit = np.abs(np.linalg.norm(vectors, axis=1) - 1) < _LENGTH_ERROR
    if garbled := [text_hash for text_hash, is_sound in zip(hashes.values(), is_unit, strict=True) if not is_sound]:
        session.cache.erase(garbled)
        return _WRONG_IN_CACHE
    is_whole = not session.generation or session.holds(list(hashes), vectors, in_bulk=in_bulk)
    return None if is_whole else "Some of its vectors are missing or wrong."


def _wrong_answers(session: IndexSession, hashes: Mapping[int, str]) -> str | None:
    """Checks that sampled vectors find themselves. Chroma's graph can be wrong while the vectors are right."""
    if not session.generation:
        return None
    cached, lost = session.cache.get(session.model, set(hashes.values())), 0
    with session.store.read() as db:
        for text_hash, vector in cached.items():
            near = as_list(session.nearest(vector, _FOUND_WITHIN))
            lost += text_hash not in column(db, f"SELECT vector_hash FROM drawers WHERE key {IN_LIST}", [near])
    # The graph is approximate, so a few misses are no damage.
    return f"{lost} of {len(cached)} sampled vectors do not find themselves." if lost > 1 + len(cached) // 5 else None
