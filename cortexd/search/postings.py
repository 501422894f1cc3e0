"""Where a word stands: a drawer's key for every time that it occurs. Those of common words are kept at hand."""

import sqlite3
from collections.abc import Mapping

import numpy as np

from cortexd.search import stemming
from cortexd.search.catalogue import Keys, parse_keys
from cortexd.store.database import IN_LIST, as_list, scalar

_COMMON = 500
_MOST_KEPT = 64
_MOST_DRAWERS_FOLLOWED = 50


class Postings:
    """Of one state of the palace."""

    def __init__(self, kept: Mapping[str, Keys] | None = None) -> None:
        self._kept = dict(kept or {})
        """The least recently used first. Searches run side by side, so it is replaced and never changed."""

    def of(self, db: sqlite3.Connection, stem: str, limit: int) -> Keys:
        """With a limit of -1, all."""
        if (keys := self._kept.get(stem)) is None:
            sql = "SELECT group_concat(doc) FROM (SELECT doc FROM keyword_occurrences WHERE term = ? LIMIT ?)"
            keys = parse_keys(scalar(db, sql, [stem, limit]))
        if _COMMON <= len(keys) < limit:
            others = [entry for entry in self._kept.items() if entry[0] != stem]
            self._kept = dict([*others, (stem, keys)][-_MOST_KEPT:])
        return keys

    def updated(self, db: sqlite3.Connection, touched: list[int] | None) -> "Postings":
        """With these drawers, or all, as `db` has them."""
        kept = self._kept
        if not kept or touched is None or len(touched) > _MOST_DRAWERS_FOLLOWED:
            return Postings()
        sql = f"SELECT key, plain || ' ' || extra_words FROM drawers WHERE key {IN_LIST}"
        fresh = stemming.occurrences(db.execute(sql, [as_list(touched)]).fetchall(), kept)
        stays = np.ones(max(touched) + 2, dtype=np.bool_)
        stays[touched] = False
        return Postings(
            {
                stem: np.concatenate([keys[stays.take(keys, mode="clip")], parse_keys(fresh.get(stem))])
                for stem, keys in kept.items()
            }
        )
