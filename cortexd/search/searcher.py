"""One search: gather candidates, score them all on every signal, and keep the best."""

import os
import sqlite3
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np

from cortexd.common import wire
from cortexd.common.dates import Period
from cortexd.common.settings import Weights
from cortexd.common.wording import counted
from cortexd.index.indexer import Indexer
from cortexd.search import budget, exact, folding, fusion, router
from cortexd.search.catalogue import Catalogue, Keys, Scores
from cortexd.search.keywords import KeywordMatches, Occurrences
from cortexd.search.layout import Layouts
from cortexd.search.meaning import Meaning
from cortexd.search.query import Query, parse
from cortexd.search.scope import Scope, by_layer
from cortexd.search.standing import relations, standings
from cortexd.search.succession import Succession
from cortexd.search.traffic import Traffic
from cortexd.store import drawers, fades
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.drawers import Filters
from cortexd.store.store import Store

_CANDIDATES_PER_SIGNAL = 60
_RELATED_SHOWN = 10

_WITH_NEIGHBOURS = f"""
    SELECT drawers.key, document, position, vector_hash, timestamp, importance, pinned, accessed_at,
        length, chapter, layer, path NOT NULL AS is_in_a_file
    FROM drawers JOIN documents ON documents.key = document
    WHERE drawers.key IN (
        SELECT near.key FROM drawers AS found JOIN drawers AS near ON near.document = found.document
        AND near.position BETWEEN found.position - 1 AND found.position + 1 WHERE found.key {IN_LIST})"""


@dataclass(frozen=True)
class Request:
    text: str
    filters: Filters
    limit: int = 10
    budget: int | None = None
    min_score: float = 0.0
    explain: bool = False
    min_cosine: float = -1.0
    """Below it a passage is left out, unless it holds an identifier from the query or awaits its vector."""
    min_cosine_in_files: float = -1.0
    fold: bool = True


class Searcher:
    def __init__(self, store: Store, indexer: Indexer, weights: Weights) -> None:
        self._store = store
        self._indexer = indexer
        self._catalogue = Catalogue()
        self._layouts = Layouts(store)
        self._asker = ThreadPoolExecutor(1, "meaning")
        self.weights = weights
        self.traffic = Traffic()

    def forget_keys(self) -> None:
        """After a rollback, which may have brought in another palace's keys."""
        self._catalogue = Catalogue()

    def search(self, request: Request) -> tuple[wire.SearchResult, list[int]]:
        """The answer, and its drawers' keys. Searching is not an access by itself."""
        with self.traffic.searching():
            return self._search(request)

    def _search(self, request: Request) -> tuple[wire.SearchResult, list[int]]:
        query = parse(request.text, self._store.now())
        ranked, pending = None, 0
        with self._indexer.session() as session:
            if session:
                pending = self._indexer.pending()
                meaning = Meaning(session, self._asker, query.text, index_is_whole=not pending)
                ranked = self._rank(request, query, meaning)
        notices = []
        if ranked is None:
            notices.append(f"Searched by keyword only. {self._indexer.why_not_ready()}")
        elif pending:
            notices.append(f"Still being indexed, and so found by keyword only: {counted(pending, 'passage')}.")
        keyed = self._rank(request, query, None) if ranked is None else ranked

        hits = list(keyed.values())
        if request.budget is not None:
            hits = budget.within(hits, request.budget)
            if keyed and not hits:
                notices.append(f"No matching passage fits into {request.budget} tokens. Raise the budget.")
        result: wire.SearchResult = {
            "results": hits,
            "mode": "keyword" if ranked is None else "hybrid",
            "tokens": sum(budget.tokens_of(hit["text"]) for hit in hits),
            "notices": notices,
        }
        shown = {hit["id"] for hit in hits}
        return result, [key for key, hit in keyed.items() if hit["id"] in shown]

    def _rank(self, request: Request, query: Query, meaning: Meaning | None) -> dict[int, wire.Hit]:
        count = max(_CANDIDATES_PER_SIGNAL, request.limit)
        catalogue = self._catalogue  # before the snapshot, or a new one could be filled from an old state
        with self._layouts.snapshot() as (db, layout):
            scopes = by_layer(db, layout, request.filters)
            layers_compete = len(scopes) > 1 and not request.filters.narrows
            if meaning:
                meaning.look_ahead(count, max(scopes, key=lambda scope: scope.size), layers_compete=layers_compete)
            terms, literals = Occurrences(db, layout.postings, query), exact.find(db, query, request.filters)
            layers = {scope: KeywordMatches(db, catalogue, terms, scope) for scope in scopes}
            gather = partial(_candidates, db, query, layers, meaning, layers_compete=layers_compete)
            found = gather(count)
            if request.fold and (crowding := folding.crowding(db, found)) > 1:
                found = gather(count * crowding)
            found.update(literals.scores)

            now = self._store.now()
            rows, succession = _with_their_kin(db, found, now)
            if not rows:
                return {}
            keys = np.array([row["key"] for row in rows])
            signals = _signals(rows, _documents(db, catalogue, rows), layers.values(), literals, meaning, now)
            signals.importance[np.isin(keys, list(fades.among(db, keys.tolist())))] = 0
            parts = fusion.shares(signals, self.weights, query.period, now)
            if len(layers) > 1:
                searched = [cast(wire.Layer, scope.filters.layer) for scope in layers]
                kept = router.shares_kept(
                    query.text, self.weights.layer, searched, names_a_date=query.period is not None
                )
                parts["layer"] = np.sum(list(parts.values()), axis=0) * [kept[row["layer"]] - 1 for row in rows]
            # Its surroundings can lift a passage, but cannot make one relevant.
            relevant = sum(parts.get(name, 0) for name in ("meaning", "words", "exact", "date")) > 0.001
            floors = np.where([row["is_in_a_file"] for row in rows], request.min_cosine_in_files, -1.0)
            relevant &= ~(signals.cosine < np.maximum(floors, request.min_cosine)) | (signals.exact > 0)
            inside = np.any([scope.holds(keys) for scope in layers], axis=0)
            own_scores = np.sum(list(parts.values()), axis=0)
            final = succession.applied(keys, own_scores * (inside & relevant))
            parts["succession"], scores = final - own_scores, np.round(final, 4)
            eligible = np.flatnonzero(inside & (final > 0) & (scores >= request.min_score))
            best = sorted(eligible, key=lambda at: (-round(float(final[at]), 6), -rows[at]["timestamp"]))
            if request.fold:
                shown = folding.one_of_each(db, [rows[at] for at in best], succession.superseded)
                best = [at for at in best if rows[at]["key"] in shown]
            del best[request.limit :]
            stored = drawers.by_keys(db, keys[best].tolist())
            related = relations(db, stored, _RELATED_SHOWN)
            standing = standings(db, stored.values(), now, os.path.dirname(self._store.path))

        hits: dict[int, wire.Hit] = {}
        for at in best:
            key = int(keys[at])
            fields = {**drawers.to_wire(stored[key]), **standing[key], **related[key]}
            hits[key] = cast(wire.Hit, {**fields, "score": float(scores[at])})
            if request.explain:
                hits[key]["explain"] = {name: round(float(part[at]), 4) for name, part in parts.items()}
        return hits


def _candidates(
    db: sqlite3.Connection,
    query: Query,
    layers: dict[Scope, KeywordMatches],
    meaning: Meaning | None,
    count: int,
    *,
    layers_compete: bool,
) -> set[int]:
    found: set[int] = set()
    for scope, keywords in layers.items():
        found.update(keywords.best(count, scope), _in_the_period(db, query, scope, keywords, meaning, count))
        if meaning:
            found.update((meaning.best_of_layer if layers_compete else meaning.best)(db, count, scope))
    return found


def _in_the_period(
    db: sqlite3.Connection, query: Query, scope: Scope, keywords: KeywordMatches, meaning: Meaning | None, count: int
) -> Iterator[int]:
    if query.period:
        part = Scope(db, scope.layout, _during(scope.filters, query.period))
        yield from _newest(db, part.filters, count)
        yield from keywords.best(count, part)
        yield from meaning.best(db, count, part) if meaning else ()


def _with_their_kin(db: sqlite3.Connection, found: set[int], now: int) -> tuple[list[sqlite3.Row], Succession]:
    """The candidates, the passages beside them, and whatever supersedes any of those."""
    rows = db.execute(_WITH_NEIGHBOURS, [as_list(found)]).fetchall()
    succession = Succession(db, [row["key"] for row in rows], now)
    return _with_their_kin(db, found | succession.newcomers, now) if succession.newcomers else (rows, succession)


def _during(filters: Filters, period: Period) -> Filters:
    since = period.start if filters.since is None else max(filters.since, period.start)
    until = period.end if filters.until is None else min(filters.until, period.end)
    return replace(filters, since=since, until=until)


def _newest(db: sqlite3.Connection, filters: Filters, count: int) -> list[int]:
    condition, parameters = filters.sql()
    sql = f"SELECT key FROM drawers WHERE {condition} ORDER BY timestamp DESC LIMIT ?"
    return column(db, sql, [*parameters, count])


def _documents(db: sqlite3.Connection, catalogue: Catalogue, rows: list[sqlite3.Row]) -> tuple[Keys, Scores]:
    """What counts as each one's document, and its length."""
    documents = np.array([row["chapter"] or row["document"] for row in rows])
    lengths = np.array([row["length"] for row in rows], dtype=np.float64)
    if (in_chapter := documents < 0).any():
        lengths[in_chapter] = catalogue.chapter_lengths(db, documents[in_chapter])
    return documents, lengths


def _signals(
    rows: list[sqlite3.Row],
    wholes: tuple[Keys, Scores],
    layers: Collection[KeywordMatches],
    literals: exact.ExactMatches,
    meaning: Meaning | None,
    now: int,
) -> fusion.Signals:
    keys, documents, positions, hashes, timestamps, importances, pins, accessed, *_ = zip(*rows, strict=True)
    cosines = meaning.cosines(set(hashes)) if meaning else {}
    places = list(zip(documents, positions, strict=True))
    index = {place: at for at, place in enumerate(places)}
    pinned = np.array(pins, dtype=bool)
    last_used: Scores = np.maximum(timestamps, [moment or 0 for moment in accessed])
    return fusion.Signals(
        words=np.max([keywords.of_passages(np.array(keys)) for keywords in layers], axis=0),
        document=np.max([keywords.of_documents(*wholes) for keywords in layers], axis=0),
        cosine=np.array([cosines.get(text_hash, np.nan) for text_hash in hashes]),
        neighbours=np.array([[index.get((doc, at + step), -1) for step in (-1, 1)] for doc, at in places]),
        exact=np.array([literals.scores.get(key, 0.0) for key in keys]),
        exact_strength=literals.strength,
        timestamp=np.array(timestamps),
        last_used=np.where(pinned, now, last_used),
        importance=np.where(pinned, 1.0, importances),
    )
