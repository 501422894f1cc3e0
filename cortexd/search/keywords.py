"""BM25 for passages and for whole documents, from FTS5's lists of occurrences.

FTS5's own bm25() weighs words over the whole palace and knows no documents. Here a word's rarity is
that within the search's scope, so a large manual in another wing does not change a ranking.
Scores are shares of what a perfect match would get, which makes them comparable between queries.
"""

import math
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cortexd.search.arrays import Rows, Scores, highest
from cortexd.search.postings import PostingList, Term
from cortexd.search.query import Query
from cortexd.search.scope import Scope
from cortexd.search.snapshot import SearchSnapshot
from cortexd.search.stemming import as_phrase, words_by_stem
from cortexd.store.database import scalar


@dataclass(frozen=True)
class _Bm25:
    saturation: float
    length_penalty: float
    typical_chars: int
    good_match: float
    """The share of BM25's ceiling that counts as a full match. The ceiling takes endless repeats."""

    def of(self, counts: Scores, lengths: Scores) -> Scores:
        per_char = self.saturation * self.length_penalty / self.typical_chars
        return counts / (counts + (lengths * per_char + self.saturation * (1 - self.length_penalty)))

    def as_share(self, scores: Scores, ceiling: float) -> Scores:
        """Scales scores to run from 0 to 1: nearly linear up to a good match, and still in order beyond it."""
        shares: Scores = np.tanh(scores.astype(float) / max(ceiling * self.good_match, 1e-9))
        return shares


_PASSAGES = _Bm25(saturation=0.3, length_penalty=0.3, typical_chars=400, good_match=1.0)
_STRETCHES = _Bm25(saturation=1.2, length_penalty=0.75, typical_chars=400, good_match=0.65)
_DOCUMENTS = _Bm25(saturation=2.5, length_penalty=0.9, typical_chars=4000, good_match=0.65)
_PAIR_WEIGHT = 0.5
_COMMONPLACE_SHARE = 0.08
_COMMONPLACE_HOLDERS = 50


def count_holding(db: sqlite3.Connection, phrase: str, maximum: int) -> int:
    sql = "SELECT count(*) FROM (SELECT 1 FROM keywords WHERE keywords MATCH ? LIMIT ?)"
    return int(scalar(db, sql, [as_phrase(phrase), maximum]))


class _QueryTerm(NamedTuple):
    holders: PostingList
    weight: float = 1.0
    words: tuple[str, ...] = ()


class Occurrences:
    """Where a query's terms stand in the whole palace. They are fetched once, for any number of scopes."""

    def __init__(self, db: sqlite3.Connection, snapshot: SearchSnapshot, query: Query) -> None:
        self._db, self._snapshot, self._query = db, snapshot, query
        self._terms = [_QueryTerm(self._fetch(phrase)) for phrase in query.phrases]
        for stem, words in words_by_stem(query.words).items():
            holders = self._fetch(stem, is_phrase=False)
            # "userName" is one word however a passage spells it, and not three that would outvote the rest.
            for word in query.compounds.keys() & words:
                holders = holders.joined(self._fetch(query.compounds[word]))
            self._terms.append(_QueryTerm(holders, words=tuple(words)))

    def _fetch(self, text: str, *, is_phrase: bool = True) -> PostingList:
        return self._snapshot.postings.of(self._db, Term(text, is_phrase), self._snapshot.row_of)

    @cached_property
    def _pairs(self) -> list[PostingList]:
        return [self._fetch(pair) for pair in self._query.pairs]

    def commonplace(self, scope: Scope) -> set[str]:
        """The query's words that much of the scope holds, such as the name of a manual's product."""
        many = max(_COMMONPLACE_SHARE * scope.size, _COMMONPLACE_HOLDERS)
        return {
            word
            for (rows, _), _, words in self._terms
            if len(rows) >= many and np.count_nonzero(scope.is_inside.take(rows)) >= many
            for word in words
        }

    def within(self, scope: Scope) -> Iterator[_QueryTerm]:
        for term in self._terms:
            yield term._replace(holders=term.holders.among(scope.is_inside))
        for holders in self._pairs:
            if len((inside := holders.among(scope.is_inside)).rows):  # two words that never adjoin are no phrase
                yield _QueryTerm(inside, _PAIR_WEIGHT)


def _rarity(holders: int, total: int) -> float:
    # A word that nothing holds counts like one that a single passage holds.
    holders = max(holders, 1)
    return math.log1p((max(total, holders) - holders + 0.5) / (holders + 0.5))


class KeywordMatches:
    def __init__(self, occurrences: Occurrences, scope: Scope) -> None:
        self._snapshot = snapshot = scope.snapshot
        self._terms = terms = list(occurrences.within(scope))
        self._rarities = [term.weight * _rarity(len(term.holders.rows), scope.size) for term in terms]
        self._scores = np.zeros(len(snapshot), np.float32)
        self._in_wholes = []
        for rarity, ((rows, counts), weight, _) in zip(self._rarities, terms, strict=True):
            np.add.at(self._scores, rows, rarity * _PASSAGES.of(counts, snapshot.columns.length.take(rows)))
            in_wholes = np.bincount(snapshot.wholes.take(rows), counts)
            self._in_wholes.append((weight * _rarity(int(np.count_nonzero(in_wholes)), scope.documents), in_wholes))

    def best(self, count: int, scope: Scope) -> Rows:
        rows = np.flatnonzero((self._scores > 0) & scope.is_inside)
        return highest(rows, self._scores.take(rows), count)

    def of_passages(self, rows: Rows) -> Scores:
        return _PASSAGES.as_share(self._scores[rows], sum(self._rarities))

    def of_stretches(self, rows: Rows, shares: Scores) -> Scores:
        """Scores each line of `rows` as one text, to which each column contributes its share."""
        lengths, scores = self._snapshot.columns.length[rows] @ shares, np.zeros(len(rows))
        for rarity, term in zip(self._rarities, self._terms, strict=True):
            scores += rarity * _STRETCHES.of(term.holders.counts_at(rows) @ shares, lengths)
        return _STRETCHES.as_share(scores, sum(self._rarities))

    def of_documents(self, rows: Rows) -> Scores:
        wholes, lengths = self._snapshot.wholes[rows], self._snapshot.columns.whole_length[rows]
        scores = np.zeros(len(rows))
        for rarity, in_wholes in self._in_wholes:
            scores += rarity * _DOCUMENTS.of(np.append(in_wholes, 0).take(wholes, mode="clip"), lengths)
        return _DOCUMENTS.as_share(scores, sum(rarity for rarity, _ in self._in_wholes))
