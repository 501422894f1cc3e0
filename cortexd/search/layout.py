"""Where every drawer lies, as arrays, so that a search in a wing need not read the wing's rows."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cortexd.search.catalogue import Keys, parse_keys
from cortexd.search.postings import Postings
from cortexd.store.database import IN_LIST, as_list, scalar
from cortexd.store.drawers import Filters
from cortexd.store.store import Store

_IN_THE_SMALLEST_ROOMS = 1500
_BY_SPOT = """SELECT wing, room, layer, stale != 0, group_concat(key || ',' || coalesce(chapter, document))
              FROM drawers NOT INDEXED WHERE {} GROUP BY 1, 2, 3, 4"""


class Spot(NamedTuple):
    wing: str
    room: str
    layer: str
    is_stale: bool

    def passes(self, filters: Filters) -> bool:
        in_the_room = filters.wing in (None, self.wing) and filters.room in (None, self.room)
        return in_the_room and filters.layer in (None, self.layer) and (filters.stale or not self.is_stale)


@dataclass(frozen=True)
class Layout:
    """One state of the palace. Its arrays go by key, and end with a key that is unused."""

    spots: dict[Spot, int]
    """Numbered from 1."""
    spot_of: NDArray[np.int32]
    document_of: Keys
    """A drawer's chapter, if it has one."""
    postings: Postings

    @classmethod
    def empty(cls) -> "Layout":
        return cls({}, np.zeros(1, np.int32), np.zeros(1, np.int64), Postings())

    def updated(self, db: sqlite3.Connection, keys: list[int] | None) -> "Layout":
        """With these drawers, or all, as `db` has them."""
        old = Layout.empty() if keys is None else self
        growth = max((scalar(db, "SELECT max(key) FROM drawers") or 0) + 2 - len(old.spot_of), 0)
        spot_of, document_of = np.pad(old.spot_of, (0, growth)), np.pad(old.document_of, (0, growth))
        new = Layout(dict(old.spots), spot_of, document_of, old.postings.updated(db, keys))
        new.spot_of.put(keys or [], 0, mode="clip")
        condition, parameters = ("1", []) if keys is None else (f"key {IN_LIST}", [as_list(keys)])
        for *spot, listed in db.execute(_BY_SPOT.format(condition), parameters):
            its_keys, documents = parse_keys(listed).reshape(-1, 2).T
            new.spot_of[its_keys] = new.spots.setdefault(Spot(*spot), len(new.spots) + 1)
            new.document_of[its_keys] = documents
        return new

    def _where(self, wanted: list[bool]) -> NDArray[np.bool_]:
        return np.array([False, *wanted]).take(self.spot_of)

    def passing(self, filters: Filters) -> NDArray[np.bool_]:
        """By key. It knows of no filters but a spot's."""
        return self._where([spot.passes(filters) for spot in self.spots])

    @cached_property
    def sizes(self) -> dict[Spot, int]:
        counts = np.bincount(self.spot_of, minlength=len(self.spots) + 1).tolist()
        return {spot: counts[number] for spot, number in self.spots.items() if counts[number]}

    @cached_property
    def in_the_smallest_rooms(self) -> Keys:
        sizes: Counter[tuple[str, str]] = Counter()
        for spot, size in self.sizes.items():
            sizes[spot.wing, spot.room] += size
        rooms = sorted(sizes, key=lambda room: (sizes[room], room))
        totals = accumulate(sizes[room] for room in rooms)
        small = {room for room, total in zip(rooms, totals, strict=True) if total <= _IN_THE_SMALLEST_ROOMS}
        return np.flatnonzero(self._where([(spot.wing, spot.room) in small for spot in self.spots]))


class Layouts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._newest = Layout.empty()

    @contextmanager
    def snapshot(self) -> Iterator[tuple[sqlite3.Connection, Layout]]:
        """The store and its layout, of one moment."""
        touched = self._store.touched
        with self._store.read(may_share=False) as db:
            with self._lock:  # so that each layout is of a later moment than the last
                mark = touched.mark()
                scalar(db, "SELECT 1 FROM meta")  # the first read fixes the moment
                if (keys := touched.keys()) != []:
                    self._newest = self._newest.updated(db, keys)
                    touched.forget_up_to(mark)
                layout = self._newest
            yield db, layout
