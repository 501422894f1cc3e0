"""One layer's share of a search: its candidates, and how they match."""

from functools import cached_property

import numpy as np

from cortexd.search.arrays import Rows, highest
from cortexd.search.exact import ExactMatches
from cortexd.search.fusion import PassageMatch, Signals
from cortexd.search.keywords import KeywordMatches, Occurrences
from cortexd.search.query import Query, without
from cortexd.search.scope import Scope
from cortexd.search.semantic import SemanticSearch

_STRETCH = np.array([0.3, 0.5, 1.0, 0.3, 0.2])
"""How much the words of five turns count for the middle one. A subject is mostly named before it is spoken of."""


class Candidates:
    def __init__(
        self, query: Query, scope: Scope, occurrences: Occurrences, meaning: SemanticSearch | None, *, focus: bool
    ) -> None:
        self.scope = scope
        self._query, self._occurrences, self._meaning = query, occurrences, meaning
        # Words that are everywhere pull a query's vector towards passages that say little else.
        self._embedded = (query.text, without(query, occurrences.commonplace(scope) if focus else ()))

    def look_ahead(self, count: int, *, layers_compete: bool) -> None:
        if self._meaning:
            self._meaning.look_ahead(count, self.scope, self._embedded, layers_compete=layers_compete)

    @cached_property
    def _keywords(self) -> KeywordMatches:
        return KeywordMatches(self._occurrences, self.scope)

    def gather(self, count: int, *, layers_compete: bool) -> Rows:
        scope, meaning, columns = self.scope, self._meaning, self.scope.snapshot.columns
        found = [self._keywords.best(count, scope)]
        if meaning:
            found.append((meaning.best_of_layer if layers_compete else meaning.best)(count, scope, self._embedded))
        if period := self._query.period:
            part = scope.during(period.start, period.end)
            found += [highest(part.rows, columns.timestamp[part.rows], count), self._keywords.best(count, part)]
            found += [meaning.best(count, part, self._embedded)] if meaning else []
        rows = np.concatenate(found)
        turns = rows[scope.snapshot.is_dialogue[rows]]  # a reply need not repeat what it is about
        return scope.among(np.concatenate([rows, columns.before[turns], columns.after[turns]]))

    def signals(self, rows: Rows, literals: ExactMatches) -> Signals:
        columns, is_dialogue = self.scope.snapshot.columns, self.scope.snapshot.is_dialogue[rows]
        before, after = columns.before[rows], columns.after[rows]
        lead = np.where(is_dialogue, rows, columns.opening[rows])
        read = np.stack([rows, before, after, lead])
        cosines = self._meaning.cosines(read, self._embedded) if self._meaning else np.full(read.shape, np.nan)
        matches = list(map(PassageMatch, cosines, self._keywords.of_passages(read), read > 0))

        words_around = matches[0].words.copy()
        if is_dialogue.any():
            stretches = np.stack([columns.before[before], before, rows, after, columns.after[after]], axis=1)
            words_around[is_dialogue] = self._keywords.of_stretches(stretches[is_dialogue], _STRETCH)
        return Signals(
            own=matches[0],
            before=matches[1],
            after=matches[2],
            lead=matches[3],
            words_around=words_around,
            document=self._keywords.of_documents(rows),
            exact=np.array([literals.scores.get(key, 0.0) for key in columns.key[rows].tolist()]),
            exact_strength=literals.strength,
            timestamp=columns.timestamp[rows],
        )
