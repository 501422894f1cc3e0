"""One search, from the question to its hits."""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from cortexd import wire
from cortexd.common.phrases import counted
from cortexd.common.settings import Search
from cortexd.index.indexer import Indexer
from cortexd.index.session import Session
from cortexd.search import budget
from cortexd.search.annotations import relations, standings
from cortexd.search.candidates import Candidates
from cortexd.search.highlights import marks
from cortexd.search.keywords import Occurrences
from cortexd.search.priority import Traffic
from cortexd.search.query import Query, parse
from cortexd.search.ranking import Ranked, Ranking
from cortexd.search.request import Request
from cortexd.search.scope import by_layer, layers_of
from cortexd.search.semantic import Meaning
from cortexd.search.snapshot import Layout, Layouts
from cortexd.search.vector_cache import VectorsAtHand
from cortexd.store import drawers
from cortexd.store.drawers import Filters
from cortexd.store.store import Store

_RELATED_SHOWN = 10


class Searcher:
    def __init__(self, store: Store, indexer: Indexer, settings: Search, traffic: Traffic) -> None:
        self._store = store
        self._indexer = indexer
        self._layouts = Layouts(store)
        self._at_hand: VectorsAtHand | None = None
        self._asker = ThreadPoolExecutor(1, "meaning")
        self.settings = settings
        self.traffic = traffic

    def search(self, request: Request) -> tuple[wire.SearchResult, list[int]]:
        """The answer, and its drawers' keys. Searching is not an access by itself."""
        with self.traffic.searching():
            return self._search(request)

    def layers(self, filters: Filters) -> set[wire.Layer]:
        """Those that a search could find something in."""
        with self._layouts.snapshot() as (_, layout):
            return layers_of(layout, filters)

    def _search(self, request: Request) -> tuple[wire.SearchResult, list[int]]:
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
            for hit, spans in zip(hits, marks(query, [hit["text"] for hit in hits]), strict=True):
                hit["marks"] = spans
        result: wire.SearchResult = {
            "results": hits,
            "mode": "keyword" if ranked is None else "hybrid",
            "tokens": sum(budget.tokens_of(hit["text"]) for hit in hits),
            "notices": notices + too_small,
        }
        shown = {hit["id"] for hit in hits}
        return result, [key for key, hit in keyed.items() if hit["id"] in shown]

    def _hits(self, request: Request, query: Query, session: Session | None, pending: int) -> dict[int, wire.Hit]:
        with self._layouts.snapshot() as (db, layout):
            meaning = None
            if session:
                meaning = Meaning(db, layout, self._vectors(session, layout), self._asker, pending, request.embedded)
                meaning.begin(query.text)
            occurrences, now = Occurrences(db, layout, query), self._store.now()
            settings, scopes = self.settings, by_layer(db, layout, request.filters)
            layers = [Candidates(query, scope, occurrences, meaning, focus=settings.focus) for scope in scopes]
            ranked = Ranking(db, request, query, layers, settings.weights, now).best()
            return self._as_hits(db, ranked, now)

    def _vectors(self, session: Session, layout: Layout) -> VectorsAtHand:
        at_hand = self._at_hand
        if at_hand is None or at_hand.session is not session or at_hand.lineage is not layout.lineage:
            at_hand = self._at_hand = VectorsAtHand(session, layout.lineage)
        return at_hand

    def _as_hits(self, db: sqlite3.Connection, ranked: list[Ranked], now: int) -> dict[int, wire.Hit]:
        stored = drawers.by_keys(db, (one.key for one in ranked))
        related = relations(db, stored, _RELATED_SHOWN)
        standing = standings(db, stored.values(), now, os.path.dirname(self._store.path))
        hits: dict[int, wire.Hit] = {}
        for key, score, parts in ranked:
            fields = {**drawers.to_wire(stored[key]), **standing[key], **related[key]}
            hits[key] = cast(wire.Hit, {**fields, "score": round(score, 4)})
            if parts:
                hits[key]["explain"] = {name: round(part, 4) for name, part in parts.items()}
        return hits
