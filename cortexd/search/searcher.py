"""One search, from the question to its hits."""

import os
import sqlite3
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from cortexd import wire
from cortexd.common.phrases import counted
from cortexd.common.settings import SearchSettings
from cortexd.index.indexer import Indexer
from cortexd.index.session import IndexSession
from cortexd.index.vectors import Vectors
from cortexd.search import budget, turns
from cortexd.search.annotations import relations, validity_of
from cortexd.search.candidates import Candidates
from cortexd.search.highlights import highlights
from cortexd.search.keywords import Occurrences
from cortexd.search.priority import SearchPriority
from cortexd.search.query import Query, parse
from cortexd.search.ranking import Ranked, Ranking
from cortexd.search.request import SearchRequest
from cortexd.search.scope import by_layer, layers_of
from cortexd.search.semantic import SemanticSearch
from cortexd.search.snapshot import SearchSnapshot, SnapshotCache
from cortexd.search.vector_cache import VectorCache
from cortexd.store import drawers
from cortexd.store.store import Store

_RELATED_SHOWN = 10


class Searcher:
    def __init__(self, store: Store, indexer: Indexer, settings: SearchSettings, priority: SearchPriority) -> None:
        self._store = store
        self._indexer = indexer
        self._snapshots = SnapshotCache(store)
        self._vector_cache: VectorCache | None = None
        self._executor = ThreadPoolExecutor(1, "meaning")
        self.settings = settings
        self.priority = priority

    def search(self, request: SearchRequest) -> tuple[wire.SearchResult, list[int]]:
        """The answer, and its drawers' keys. Searching is not an access by itself."""
        with self.priority.searching():
            return self._search(request)

    def as_hits(self, db: sqlite3.Connection, keys: Sequence[int]) -> list[wire.Hit]:
        """Drawers that answer a question for certain, as hits."""
        return list(self._as_hits(db, [Ranked(key, 1.0, {}) for key in keys], self._store.now()).values())

    def layers(self, filters: drawers.Filters) -> set[wire.Layer]:
        """The layers that hold a drawer which passes the filters."""
        with self._snapshots.snapshot() as (_, snapshot):
            return layers_of(snapshot, filters)

    def neighbours(self, session: IndexSession, vectors: Vectors, count: int) -> list[list[tuple[int, float]]]:
        """For each vector the keys of the nearest drawers in the whole palace, nearest first, with their cosines."""
        if session.generation:
            session.flush()
            return session.neighbours(vectors, count)
        with self._snapshots.snapshot() as (db, snapshot):
            return self._vectors(session, snapshot).neighbours(db, snapshot, vectors, count)

    def _search(self, request: SearchRequest) -> tuple[wire.SearchResult, list[int]]:
        query = parse(request.text, self._store.now())
        ranked, pending = None, 0
        with self._indexer.session() as session:
            if session:
                pending = self._indexer.pending()
                ranked = self._hits(request, query, session, pending)
        notices = []
        if ranked is None:
            notices.append(f"Searched by keyword only. {self._indexer.why_not_ready()}")
        elif pending:
            notices.append(f"Still being indexed, and so found by keyword only: {counted(pending, 'passage')}.")
        keyed = self._hits(request, query, None, pending) if ranked is None else ranked

        hits, too_small = budget.fitted(list(keyed.values()), request.budget)
        if request.marks:
            for hit, spans in zip(hits, highlights(query, [hit["text"] for hit in hits]), strict=True):
                hit["marks"] = spans
        result: wire.SearchResult = {
            "results": hits,
            "mode": "keyword" if ranked is None else "hybrid",
            "tokens": sum(budget.tokens_of(hit["text"]) for hit in hits),
            "notices": notices + too_small,
        }
        shown = {hit["id"] for hit in hits}
        return result, [key for key, hit in keyed.items() if hit["id"] in shown]

    def _hits(
        self, request: SearchRequest, query: Query, session: IndexSession | None, pending: int
    ) -> dict[int, wire.Hit]:
        with self._snapshots.snapshot() as (db, snapshot):
            meaning = None
            if session:
                vectors = self._vectors(session, snapshot)
                meaning = SemanticSearch(
                    db, snapshot, vectors, self._executor, pending, self._indexer.scan_limit, request.embedded
                )
                meaning.begin(query.text)
            occurrences, now = Occurrences(db, snapshot, query), self._store.now()
            settings, scopes = self.settings, by_layer(db, snapshot, request.filters)
            layers = [Candidates(query, scope, occurrences, meaning, focus=settings.focus) for scope in scopes]
            ranked = Ranking(db, request, query, layers, settings.weights, now).best()
            return self._as_hits(db, ranked, now, with_proposals=request.orders_turns and request.budget is None)

    def _vectors(self, session: IndexSession, snapshot: SearchSnapshot) -> VectorCache:
        vector_cache = self._vector_cache
        if vector_cache is None or vector_cache.session is not session or vector_cache.lineage is not snapshot.lineage:
            vector_cache = self._vector_cache = VectorCache(session, snapshot.lineage)
        return vector_cache

    def _as_hits(
        self, db: sqlite3.Connection, ranked: list[Ranked], now: int, *, with_proposals: bool = False
    ) -> dict[int, wire.Hit]:
        stored = drawers.by_keys(db, (one.key for one in ranked))
        related = relations(db, stored, _RELATED_SHOWN)
        standing = validity_of(db, stored.values(), now, os.path.dirname(self._store.path))
        hits: dict[int, wire.Hit] = {}
        for key, score, parts in ranked:
            fields = {**drawers.to_wire(stored[key]), **standing[key], **related[key]}
            hits[key] = cast(wire.Hit, {**fields, "score": round(score, 4)})
            if proposal := with_proposals and turns.proposal_before(db, stored[key]):
                hits[key]["replies_to"] = proposal
            if parts:
                hits[key]["explain"] = {name: round(part, 4) for name, part in parts.items()}
        return hits
