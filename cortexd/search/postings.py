"""Posting lists: which rows hold a word or a phrase, and how often. The costly ones are cached."""

import sqlite3
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cortexd.search import stemming
from cortexd.search.arrays import Keys, Mask, Rows, Scores, parse_keys
from cortexd.store.database import IN_LIST, as_list, scalar

_COMMON = 300
_MAX_TERMS_KEPT = 400
_ROWS_KEPT = 1_000_000
_ROWS_KEPT_PER_DRAWER = 10
"""The cache holds this many rows for each drawer, or `_ROWS_KEPT` if that is more."""
_MAX_DRAWERS_FOLLOWED = 200


class Term(NamedTuple):
    text: str
    is_phrase: bool = False
    """Whether `text` is a phrase. If not, it is a stem."""


class PostingList(NamedTuple):
    rows: Rows
    """The rows in ascending order. Some may be dead."""
    counts: NDArray[np.float32]

    @classmethod
    def of(cls, listed_keys: str | None, row_of: NDArray[np.int32]) -> "PostingList":
        """Builds a list from the keys of a term's occurrences, joined by commas."""
        rows, counts = np.unique(row_of.take(parse_keys(listed_keys), mode="clip"), return_counts=True)
        return cls(rows.astype(np.intp), counts.astype(np.float32))

    def among(self, wanted: Mask) -> "PostingList":
        inside = wanted.take(self.rows)
        return self if inside.all() else PostingList(self.rows.compress(inside), self.counts.compress(inside))

    def counts_at(self, rows: Rows) -> Scores:
        if not len(self.rows):
            return np.zeros(rows.shape)
        positions = np.searchsorted(self.rows, rows)
        return np.where(self.rows.take(positions, mode="clip") == rows, self.counts.take(positions, mode="clip"), 0.0)

    def joined(self, other: "PostingList") -> "PostingList":
        """The union of two lists. A row that both have keeps its count in this one."""
        rows, first = np.unique(np.concatenate([self.rows, other.rows]), return_index=True)
        return PostingList(rows, np.concatenate([self.counts, other.counts])[first])


class PostingsCache:
    """The posting lists of one `SearchSnapshot`."""

    def __init__(self, kept: Mapping[Term, PostingList] | None = None) -> None:
        self._kept = dict(kept or {})
        """The cache, least recently used first. Searches run side by side, so it is replaced and never changed."""

    def of(self, db: sqlite3.Connection, term: Term, row_of: NDArray[np.int32]) -> PostingList:
        if (holders := self._kept.get(term)) is None:
            sql = "SELECT group_concat(doc) FROM keyword_occurrences WHERE term = ?"
            listed = stemming.holders(db, term.text) if term.is_phrase else scalar(db, sql, [term.text])
            holders = PostingList.of(listed, row_of)
            if len(holders.rows) >= _COMMON:
                newest_first = [(term, holders), *reversed(self._kept.items())][:_MAX_TERMS_KEPT]
                totals = accumulate(len(kept.rows) for _, kept in newest_first)
                maximum = max(_ROWS_KEPT, _ROWS_KEPT_PER_DRAWER * len(row_of))
                self._kept = dict(newest_first[: sum(total <= maximum for total in totals)][::-1])
        else:
            kept = dict(self._kept)
            kept[term] = kept.pop(term, holders)
            self._kept = kept
        return holders

    def extended(self, db: sqlite3.Connection, keys: Keys, row_of: NDArray[np.int32]) -> "PostingsCache":
        """A cache that also covers these new drawers, whose rows lie after all others."""
        kept = dict(self._kept) if len(keys) <= _MAX_DRAWERS_FOLLOWED else {}
        if kept and len(keys):
            sql = f"SELECT key, plain, extra_words FROM drawers WHERE key {IN_LIST}"
            with stemming.indexed(db.execute(sql, [as_list(keys.tolist())]).fetchall()) as index:
                words = stemming.occurrences(index)
                for term, old in kept.items():
                    if listed := stemming.holders(index, term.text) if term.is_phrase else words.get(term.text):
                        new = PostingList.of(listed, row_of)
                        kept[term] = PostingList(np.append(old.rows, new.rows), np.append(old.counts, new.counts))
        return PostingsCache(kept)
