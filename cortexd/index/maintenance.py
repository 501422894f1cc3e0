"""Work on the vector index and the embedding cache as wholes: checking, erasing and pruning."""

from collections.abc import Callable, Collection

import structlog

from cortexd.index import audit
from cortexd.index.cache import SPARE_VECTORS
from cortexd.index.indexer import Indexer
from cortexd.store import drawers

log = structlog.get_logger()


def rebuild_if_wrong(indexer: Indexer, *, by_sample: bool = False) -> str | None:
    """Checks the running index, starts a rebuild if it is wrong, and returns the fault."""
    with indexer.session() as session:
        if session and (fault := audit.quick_check(session) or (None if by_sample else audit.full_check(session))):
            log.warning("index_wrong", cause=fault)
            with indexer.without_worker():
                indexer.generations.discard()
            return fault
    return None


def erase(indexer: Indexer, vector_hashes: Collection[str] | None) -> None:
    """Remove some vectors, or all, from the disk. Chroma keeps what it deletes, so the index is rebuilt."""
    with indexer.without_worker():
        indexer.generations.remove_all()
        if vector_hashes is None:
            indexer.cache.start_over()
        else:
            indexer.cache.erase(vector_hashes)


def prune_cache(indexer: Indexer, wanted: Callable[[], Collection[str]], spare: int = SPARE_VECTORS) -> None:
    """Drops unused vectors beyond `spare`. `wanted` is costly, so it is called only if there may be too many."""
    with indexer.session() as session:
        if session:
            with session.store.read() as db:
                is_crowded = session.cache.count() - drawers.count(db) > spare
            if is_crowded:
                session.cache.prune(session.model, wanted(), spare)
