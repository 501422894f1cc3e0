"""BM25 for passages and for whole documents, from FTS5's lists of occurrences.

FTS5's own bm25() weighs words over the whole palace and knows no documents. Here a word's rarity is
that within the search's scope, so a large manual in another wing does not change a ranking.
Scores are shares of what a perfect match would get, which makes them comparable between queries.
"""

import sqlite3
import threading
from dataclasses import dataclass
from functools import cache

import numpy as np

from cortexd.search.catalogue import Catalogue, Keys, Scores, parse_keys
from cortexd.search.query import Query
from cortexd.search.scope import Scope
from cortexd.store.database import column, scalar

_SATURATION = 1.2
_LENGTH_PENALTY = 0.5
_TYPICAL_PASSAGE_CHARS = 400
_TYPICAL_DOCUMENT_CHARS = 4000
_GOOD_MATCH = 0.65
"""The share of BM25's ceiling that counts as a full match. The ceiling takes endless repeats."""
_MAX_OCCURRENCES = 50_000

_stemming = threading.Lock()


@cache
def _stemmer() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute("CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2')")
    db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (words, row)")
    return db


def stems(words: list[str]) -> list[str]:
    """As the keyword index spells them."""
    with _stemming:
        db = _stemmer()
        try:
            db.execute("INSERT INTO words VALUES (?)", [" ".join(words)])
            return column(db, "SELECT term FROM stems")
        finally:
            db.rollback()


def as_phrase(text: str) -> str:
    """In double quotes, any text is plain words to FTS5."""
    return '"{}"'.format(text.replace('"', '""'))


def _occurrences(db: sqlite3.Connection, query: Query) -> list[Keys]:
    """For each word, a drawer's key for every time it occurs."""

    def of_stem(stem: str, limit: int) -> Keys:
        sql = "SELECT group_concat(doc) FROM (SELECT doc FROM keyword_occurrences WHERE term = ? LIMIT ?)"
        return parse_keys(scalar(db, sql, [stem, limit]))

    terms = stems(query.words)
    found = [of_stem(stem, _MAX_OCCURRENCES) for stem in terms]
    # A word that is everywhere costs the most and says the least, so it counts only if it is all there is.
    rare = [keys for keys in found if len(keys) < _MAX_OCCURRENCES]
    if not any(len(keys) for keys in rare) and len(rare) < len(found):
        rare = [of_stem(stem, -1) for stem in terms]
    sql = "SELECT group_concat(rowid) FROM keywords WHERE keywords MATCH ?"
    return rare + [parse_keys(scalar(db, sql, [as_phrase(phrase)])) for phrase in query.phrases]


def _rarity(holders: int, total: int) -> float:
    # A word that nothing holds counts like one that a single passage holds.
    holders = max(holders, 1)
    return float(np.log1p((max(total, holders) - holders + 0.5) / (holders + 0.5)))


def _saturated(counts: Scores, relative_lengths: Scores) -> Scores:
    return counts / (counts + _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_lengths))


def _values_at(wanted: Keys, keys: Keys, values: Scores) -> Scores:
    """`keys` is sorted. A key that is absent has the value 0."""
    if not len(keys):
        return np.zeros(len(wanted))
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], 0.0)


def _summed_by(keys: Keys, values: Scores) -> tuple[Keys, Scores]:
    distinct, groups = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(groups, values, len(distinct)).astype(np.float64)


def _as_share(scores: Scores, ceiling: float) -> Scores:
    """Nearly linear up to a good match, and still in order beyond it."""
    return np.tanh(scores / max(ceiling * _GOOD_MATCH, 1e-9))


@dataclass(frozen=True)
class _InDocuments:
    rarity: float
    documents: Keys
    counts: Scores


class KeywordMatches:
    def __init__(self, db: sqlite3.Connection, catalogue: Catalogue, query: Query, scope: Scope) -> None:
        self._words: list[_InDocuments] = []
        all_keys, all_scores = [np.zeros(0, np.int64)], [np.zeros(0)]
        ceiling = 0.0
        for occurrences in _occurrences(db, query):
            in_scope = occurrences[scope.holds(occurrences)]
            keys, counts = _summed_by(in_scope, np.ones(len(in_scope)))
            documents, lengths = catalogue.look_up(db, keys)
            rarity = _rarity(len(keys), scope.size)
            ceiling += rarity
            all_keys.append(keys)
            all_scores.append(rarity * _saturated(counts, lengths / _TYPICAL_PASSAGE_CHARS))
            documents, counts = _summed_by(documents, counts)
            self._words.append(_InDocuments(_rarity(len(documents), scope.documents), documents, counts))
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
            scores += word.rarity * _saturated(counts, lengths / _TYPICAL_DOCUMENT_CHARS)
        return _as_share(scores, sum(word.rarity for word in self._words))
