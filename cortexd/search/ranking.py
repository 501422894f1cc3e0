"""Puts candidates in order.

All are scored on what the snapshot and the indexes know. What only the store knows can only lower a score, or hand it
on to a successor, so it is read for no more of them than could still get a place.
"""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cortexd.common.settings import Weights
from cortexd.search import exact, folding, fusion, router, speakers, turn_order, turns
from cortexd.search.arrays import Rows, Scores
from cortexd.search.candidates import Candidates
from cortexd.search.query import Query
from cortexd.search.request import SearchRequest
from cortexd.search.scope import Scope
from cortexd.search.superseded import Supersession
from cortexd.store import fades
from cortexd.store.database import IN_LIST, as_list
from cortexd.text.commit_messages import has_a_body

_CANDIDATES_PER_SIGNAL = 60
_TURNS_ORDERED = 100
_MAX_TURNS_ORDERED = 200
_ROUNDING = 0.0001
_USE = f"""SELECT drawers.key, timestamp, importance, pinned, accessed_at, path NOT NULL AS is_in_a_file,
           iif(kind = 'commit', text, NULL) AS message, wing, kind, document
           FROM drawers JOIN documents ON documents.key = document WHERE drawers.key {IN_LIST}"""


class Ranked(NamedTuple):
    key: int
    score: float
    parts: dict[str, float]


@dataclass(frozen=True)
class _Scored:
    rows: Rows
    parts: fusion.Parts
    losses: fusion.Parts
    cosine: Scores
    ceiling: Scores
    """The most that each candidate can score. 0 for one that may not be returned."""

    def at(self, places: Rows) -> "_Scored":
        parts, losses = ({name: part[places] for name, part in whole.items()} for whole in (self.parts, self.losses))
        return _Scored(self.rows[places], parts, losses, self.cosine[places], self.ceiling[places])


class Ranking:
    def __init__(
        self,
        db: sqlite3.Connection,
        request: SearchRequest,
        query: Query,
        layers: Sequence[Candidates],
        weights: Weights,
        now: int,
    ) -> None:
        self._db, self._request, self._query, self._layers = db, request, query, layers
        self._weights, self._now = weights, now
        self._snapshot = layers[0].scope.snapshot
        self._count = max(_CANDIDATES_PER_SIGNAL, request.limit)
        self._layers_compete = len(layers) > 1 and not request.filters.narrows
        for layer in layers:
            layer.look_ahead(self._count, layers_compete=self._layers_compete)
        self._scope = Scope(self._snapshot, request.filters, np.any([one.scope.is_inside for one in layers], axis=0))
        self._literals = exact.find(db, query, self._scope)

    def best(self) -> list[Ranked]:
        limit, candidates = self._request.limit, self._candidates()
        ranked = self._best_of(*candidates, limit)
        if not (self._request.orders_turns and not self._query.is_lookup and self._has_turns(ranked)):
            return ranked
        return self._with_turns_in_order(self._best_of(*candidates, max(limit, _TURNS_ORDERED)))[:limit]

    def _has_turns(self, ranked: list[Ranked]) -> bool:
        return bool(turns.among(self._db, (one.key for one in ranked)))

    def _with_turns_in_order(self, ranked: list[Ranked]) -> list[Ranked]:
        """The hits from conversations trade places and scores among themselves, so all others keep theirs."""
        keys = [one.key for one in ranked]
        later = self._snapshot.rows(turns.following(self._db, keys[: turn_order.LEADING]))
        if len(later := self._scope.among(np.setdiff1d(later, self._snapshot.rows(keys)))):
            rows = np.append(self._snapshot.rows(keys), later)
            ranked = self._final(self._scored(rows, self._replies_among(later, keys)), len(rows))
        found = turns.among(self._db, (one.key for one in ranked))
        places = [at for at, one in enumerate(ranked) if one.key in found][:_MAX_TURNS_ORDERED]
        if not (hits := [ranked[at] for at in places]):
            return ranked
        scores = np.array([hit.score for hit in hits])
        traits = turn_order.traits_of(self._query.text, [found[hit.key] for hit in hits], scores)
        for place, score, at in zip(places, scores.tolist(), turn_order.order_of(traits).tolist(), strict=True):
            key, own, parts = hits[at]
            ranked[place] = Ranked(key, score, parts and parts | {"conversation": score - own})
        return ranked

    def _replies_among(self, later: Rows, matching: list[int]) -> Rows | None:
        """The turns that may answer a question about a decision without matching it."""
        if not turn_order.asks_for_a_ruling(self._query.text):
            return None
        found = turns.among(self._db, self._snapshot.columns.key[later].tolist())
        return self._snapshot.rows(turn_order.needing_no_match(found.values(), matching))

    def _best_of(self, scored: _Scored, fold_of: dict[int, str], limit: int) -> list[Ranked]:
        weights = self._weights
        ceiling = scored.ceiling
        order = np.argsort(-ceiling)[: np.count_nonzero(ceiling > max(self._request.min_score - _ROUNDING, 0))]
        if not len(order):
            return []
        at_least = ceiling[order[:limit][-1]] * (1 - weights.freshness - weights.importance)
        taken = int(np.count_nonzero(ceiling[order] >= at_least))
        keys = self._snapshot.columns.key[scored.rows[order]].tolist()
        while True:
            their_folds = {fold_of[key] for key in keys[:taken] if key in fold_of}
            copies = [at for at in range(taken, len(keys)) if fold_of.get(keys[at]) in their_folds]
            ranked = self._final(scored.at(np.append(order[:taken], order[copies])), limit)
            if taken >= len(order) or (len(ranked) == limit and ranked[-1].score >= ceiling[order[taken]]):
                return ranked
            taken *= 2

    def _candidates(self) -> tuple[_Scored, dict[int, str]]:
        """The scored candidates, and the names of their folds by key."""

        def gather(count: int) -> tuple[Rows, dict[int, str]]:
            found = [layer.gather(count, layers_compete=self._layers_compete) for layer in self._layers]
            rows = np.unique(np.concatenate([*found, self._snapshot.rows(list(self._literals.scores))]))
            keys = self._snapshot.columns.key[rows].tolist()
            return rows, folding.groups_of(self._db, keys) if self._request.fold else {}

        rows, fold_of = gather(self._count)
        if (crowding := folding.crowding(len(rows), fold_of)) > 1:
            rows, fold_of = gather(self._count * crowding)
        return self._scored(rows), fold_of

    def _scored(self, rows: Rows, replies: Rows | None = None) -> _Scored:
        parts: fusion.Parts = {}
        cosine, by_layer = np.full(len(rows), np.nan), np.zeros(len(rows))
        for layer, kept in zip(self._layers, self._shares_kept(), strict=True):
            inside = layer.scope.is_inside[rows]
            signals = layer.signals(rows[inside], self._literals)
            for name, part in fusion.relevance(signals, self._weights, self._query.period).items():
                parts.setdefault(name, np.zeros(len(rows)))[inside] = part
            cosine[inside], by_layer[inside] = signals.own.cosine, 1 - kept
        losses: fusion.Parts = {"layer": by_layer} if len(self._layers) > 1 or self._request.rivals else {}
        if (by_others := speakers.by_others(self._snapshot, self._request.filters, self._query)) is not None:
            losses["speaker"] = self._weights.speaker * by_others[rows]
        # Its surroundings can lift a passage, but cannot make one relevant. A reply lives on them.
        is_relevant = sum(parts.get(name, 0) for name in ("meaning", "words", "exact", "date")) > 0.001
        if replies is not None:
            is_relevant |= np.isin(rows, replies)
        return _Scored(rows, parts, losses, cosine, fusion.total_of(fusion.with_losses(parts, losses)) * is_relevant)

    def _shares_kept(self) -> list[float]:
        if len(self._layers) == 1 and not self._request.rivals:
            return [1.0]
        searched = [layer.scope.layer for layer in self._layers]
        query, competing = self._query, self._request.rivals.union(searched)
        kept = router.shares_kept(query.text, self._weights.layer, competing, names_a_date=query.period is not None)
        return [kept[layer] for layer in searched]

    def _final(self, scored: _Scored, limit: int) -> list[Ranked]:
        db, request, snapshot = self._db, self._request, self._snapshot
        succession = Supersession(db, snapshot.columns.key[scored.rows].tolist(), self._now)
        if succession.newcomers:
            scored = self._scored(np.append(scored.rows, snapshot.rows(list(succession.newcomers))))
        keys = snapshot.columns.key[scored.rows]
        by_key = {row["key"]: row for row in db.execute(_USE, [as_list(keys.tolist())])}
        stored = [by_key[key] for key in keys.tolist()]

        parts = fusion.with_losses(self._with_use(scored.parts, stored), scored.losses | self._without_reason(stored))
        floors = np.where([row["is_in_a_file"] for row in stored], request.min_cosine_in_files, -1.0)
        is_near = ~(scored.cosine < np.maximum(floors, request.min_cosine)) | (parts["exact"] > 0)
        own = fusion.total_of(parts)
        final = succession.applied(keys, own * (is_near & (scored.ceiling > 0)))
        parts["succession"] = final - own

        inside = self._scope.is_inside[scored.rows]
        eligible = np.flatnonzero(inside & (final > 0) & (np.round(final, 4) >= request.min_score)).tolist()
        scores = np.round(final, 6).tolist()
        best = sorted(eligible, key=lambda at: (-scores[at], -stored[at]["timestamp"], stored[at]["key"]))
        if request.fold:
            shown = folding.one_of_each(db, [stored[at] for at in best], succession.superseded)
            best = [at for at in best if stored[at]["key"] in shown]
        explained = parts.items() if request.explain else ()
        return [
            Ranked(stored[at]["key"], float(final[at]), {name: float(part[at]) for name, part in explained})
            for at in best[:limit]
        ]

    def _without_reason(self, stored: list[sqlite3.Row]) -> fusion.Parts:
        """Code and a commit's bare subject say what was done, and seldom why."""
        if not router.asks_why(self._query.text):
            return {}
        is_code = np.array([row["kind"] == "code" for row in stored])
        is_bare = np.array([row["kind"] == "commit" and not has_a_body(row["message"]) for row in stored])
        return {"reason": self._weights.reason * (is_code + 0.5 * is_bare)}

    def _with_use(self, parts: fusion.Parts, stored: list[sqlite3.Row]) -> fusion.Parts:
        faded, now = fades.among(self._db, (row["key"] for row in stored)), self._now
        last_used = [now if row["pinned"] else max(row["timestamp"], row["accessed_at"] or 0) for row in stored]
        importance = [1.0 if row["pinned"] else row["importance"] * (row["key"] not in faded) for row in stored]
        return fusion.with_use(parts, self._weights, fusion.freshness(np.array(last_used), now), np.array(importance))
