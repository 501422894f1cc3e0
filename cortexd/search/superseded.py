"""Puts what is out of date below what replaced it."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection
from graphlib import CycleError, TopologicalSorter

from cortexd.search.arrays import Keys, Scores
from cortexd.store import drawers, facts, links
from cortexd.store.database import IN_LIST, as_list

_OUT_OF_DATE = 0.85
_EACH_FURTHER_STEP = 0.98


class Supersession:
    def __init__(self, db: sqlite3.Connection, candidates: Collection[int], now: int) -> None:
        self._owners = drawers.owners(db, candidates)
        self._successors = links.successors(db, self._owners.values(), now)
        later = {item_id for ids in self._successors.values() for item_id in ids}
        keys = dict(db.execute(f"SELECT id, key FROM drawers WHERE id {IN_LIST}", [as_list(later)]).fetchall())
        self.newcomers = set(keys.values()) - set(candidates)
        """Successors that the query did not find by itself."""
        self._owners |= {key: item_id for item_id, key in keys.items()}
        dated = facts.by_ids(db, self._owners.values())
        self._ended = {item_id for item_id, stored in dated.items() if not stored.fact.holds_at(now)}

    @property
    def superseded(self) -> set[int]:
        return {key for key, item_id in self._owners.items() if item_id in self._successors}

    def applied(self, keys: Keys, scores: Scores) -> Scores:
        """Scores with each successor raised to its predecessor's, even if it uses other words, and the old lowered."""
        if not (self._successors or self._ended):
            return scores
        places = defaultdict(list)
        for at, key in enumerate(keys.tolist()):
            places[self._owners.get(key)].append(at)
        result, newest_first = scores.copy(), self._newest_first()
        for old in reversed(newest_first):
            for new in self._successors.get(old, ()):
                best = max(places[new], key=lambda at: result[at])
                result[best] = max(result[best], result[places[old]].max(initial=0))
        share = dict.fromkeys({*self._successors, *self._ended}, _OUT_OF_DATE)
        for old in newest_first:
            for new in self._successors.get(old, ()):
                share[old] = min(share[old], share.get(new, 1.0) * _EACH_FURTHER_STEP)
        result *= [share.get(self._owners.get(key, ""), 1.0) for key in keys.tolist()]
        return result

    def _newest_first(self) -> list[str]:
        try:
            return list(TopologicalSorter(self._successors).static_order())
        except CycleError:  # no link may close a circle, but undoing an unlink can
            return []
