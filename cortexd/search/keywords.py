"""BM25 for passages and for whole documents, from FTS5's lists of occurrences.

FTS5's own bm25() weighs words over the whole palace and knows no documents. Here a word's rarity is
that within the search's scope, so a large manual in another wing does not change a ranking.
Scores are shares of what a perfect match would get, which makes them comparable between queries.
"""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cortexd.search.catalogue import Catalogue, Keys, Scores, parse_keys
from cortexd.search.postings import Postings
from cortexd.search.query import Query
from cortexd.search.scope import Scope
from cortexd.search.stemming import stems
from cortexd.store.database import scalar


@dataclass(frozen=True)
class _Bm25:
    saturation: float
    length_penalty: float
    typical_chars: int

    def of(self, counts: Scores, lengths: Scores) -> Scores:
        relative = 1 - self.length_penalty + self.length_penalty * lengths / self.typical_chars
        return counts / (counts + self.saturation * relative)


_PASSAGES = _Bm25(saturation=1.2, length_penalty=0.75, typical_chars=400)
_DOCUMENTS = _Bm25(saturation=2.5, length_penalty=0.9, typical_chars=4000)
_PAIR_WEIGHT = 0.3
_GOOD_MATCH = 0.65
"""The share of BM25's ceiling that counts as a full match. The ceiling takes endless repeats."""
_MAX_OCCURRENCES = 50_000


def as_phrase(text: str) -> str:
    """In double quotes, any text is plain words to FTS5."""
    return '"{}"'.format(text.replace('"', '""'))


def count_holding(db: sqlite3.Connection, phrase: str, most: int) -> int:
    sql = "SELECT count(*) FROM (SELECT 1 FROM keywords WHERE keywords MATCH ? LIMIT ?)"
    return int(scalar(db, sql, [as_phrase(phrase), most]))


def _holders(db: sqlite3.Connection, phrase: str) -> Keys:
    sql = "SELECT group_concat(rowid) FROM keywords WHERE keywords MATCH ?"
    return parse_keys(scalar(db, sql, [as_phrase(phrase)]))


def _word_occurrences(db: sqlite3.Connection, postings: Postings, query: Query, limit: int) -> list[Keys]:
    """For each word, a drawer's key for every time it occurs."""
    found = {stem: postings.of(db, stem, limit) for stem in stems(query.words)}
    # "userName" is one word however a passage spells it, and not three that would outvote the rest.
    for word, parts in query.compounds.items():
        for stem in found.keys() & stems([word]):
            spelled_out = _holders(db, parts)
            found[stem] = np.concatenate([found[stem], spelled_out[~np.isin(spelled_out, found[stem])]])
    return list(found.values())


class Occurrences:
    """Where a query's terms stand in the whole palace. They are fetched once, for any number of scopes."""

    def __init__(self, db: sqlite3.Connection, postings: Postings, query: Query) -> None:
        self._db, self._postings, self._query = db, postings, query
        self._words = _word_occurrences(db, postings, query, _MAX_OCCURRENCES)
        self._phrases = [_holders(db, phrase) for phrase in query.phrases]
        self._pairs = [_holders(db, pair) for pair in query.pairs]

    def within(self, scope: Scope) -> Iterator[tuple[float, Keys]]:
        """Each term's weight, and its occurrences."""
        # A word that is everywhere costs the most and says the least, so it counts only if it is all there is.
        rare = [keys for keys in self._words if len(keys) < _MAX_OCCURRENCES]
        if len(rare) < len(self._words) and not any(scope.holds(keys).any() for keys in rare):
            rare = _word_occurrences(self._db, self._postings, self._query, -1)
        for keys in (*rare, *self._phrases):
            yield 1.0, keys[scope.holds(keys)]
        for keys in self._pairs:
            if (inside := scope.holds(keys)).any():  # two words that never stand together are no phrase
                yield _PAIR_WEIGHT, keys[inside]


def _rarity(holders: int, total: int) -> float:
    # A word that nothing holds counts like one that a single passage holds.
    holders = max(holders, 1)
    return float(np.log1p((max(total, holders) - holders + 0.5) / (holders + 0.5)))


def _values_at(wanted: Keys, keys: Keys, values: Scores) -> Scores:
    """`keys` is sorted. A key that is absent has the value 0."""
    if not len(keys):
        return np.zeros(len(wanted))
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], 0.0)


def _summed_by(keys: Keys, values: Scores) -> tuple[Keys, Scores]:
    if not len(keys):
        return keys, values
    order = np.argsort(keys, kind="stable")  # they come in long sorted runs, which this kind of sort only merges
    keys = keys[order]
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    return keys[starts], np.add.reduceat(values[order], starts)


def _as_share(scores: Scores, ceiling: float) -> Scores:
    """Nearly linear up to a good match, and still in order beyond it."""
    return np.tanh(scores / max(ceiling * _GOOD_MATCH, 1e-9))


@dataclass(frozen=True)
class _InDocuments:
    rarity: float
    documents: Keys
    counts: Scores


class KeywordMatches:
    def __init__(self, db: sqlite3.Connection, catalogue: Catalogue, terms: Occurrences, scope: Scope) -> None:
        self._words: list[_InDocuments] = []
        all_keys, all_scores = [np.zeros(0, np.int64)], [np.zeros(0)]
        ceiling = 0.0
        for weight, occurrences in terms.within(scope):
            keys, counts = _summed_by(occurrences, np.ones(len(occurrences)))
            documents, lengths = catalogue.look_up(db, keys)
            rarity = weight * _rarity(len(keys), scope.size)
            ceiling += rarity
            all_keys.append(keys)
            all_scores.append(rarity * _PASSAGES.of(counts, lengths))
            documents, counts = _summed_by(documents, counts)
            self._words.append(_InDocuments(weight * _rarity(len(documents), scope.documents), documents, counts))
        self._keys, scores = _summed_by(np.concatenate(all_keys), np.concatenate(all_scores))
        self._scores = _as_share(scores, ceiling)

    def best(self, count: int, scope: Scope) -> list[int]:
        inside = scope.holds(self._keys)
        keys: list[int] = self._keys[inside][np.argsort(-self._scores[inside], kind="stable")[:count]].tolist()
        return keys

    def of_passages(self, keys: Keys) -> Scores:
        return _values_at(keys, self._keys, self._scores)

    def of_documents(self, documents: Keys, lengths: Scores) -> Scores:
        scores = np.zeros(len(documents))
        for word in self._words:
            counts = _values_at(documents, word.documents, word.counts)
            scores += word.rarity * _DOCUMENTS.of(counts, lengths)
        return _as_share(scores, sum(word.rarity for word in self._words))
