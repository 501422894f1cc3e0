"""Where every drawer lies, as arrays, so that a search reads only the rows of its finalists."""

import json
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cortexd.search.arrays import Keys, Mask, Rows, grown, parse_keys
from cortexd.search.postings import Postings
from cortexd.store.database import IN_LIST, as_list, scalar
from cortexd.store.drawers import Filters
from cortexd.store.store import Store
from cortexd.text.words import speaker_in

_IN_THE_SMALLEST_ROOMS = 1500
_SPARE_DEAD_ROWS = 5000
# The LIMIT keeps the texts out of the sort. One garbled row must not fail every search.
_BY_SPOT = """SELECT wing, room, layer, kind, is_stale, iif(json_valid(tags), tags, '[]'), group_concat(numbers) FROM (
                  SELECT wing, room, layer, kind, stale != 0 AS is_stale, tags, printf('%d,%d,%d,%d,%d,%d',
                      key, document, chapter, position, length(text), timestamp) AS numbers
                  FROM drawers NOT INDEXED WHERE {} LIMIT -1)
              GROUP BY 1, 2, 3, 4, 5, 6"""
_NUMBERS = 6


class Spot(NamedTuple):
    """What many drawers have in common."""

    wing: str
    room: str
    layer: str
    kind: str
    is_stale: bool
    tags: tuple[str, ...]

    def passes(self, filters: Filters) -> bool:
        return (
            filters.wing in (None, self.wing)
            and filters.room in (None, self.room)
            and filters.layer in (None, self.layer)
            and filters.kind in (None, self.kind)
            and (filters.stale or not self.is_stale)
            and all(tag in self.tags for tag in filters.tags)
        )


class Columns(NamedTuple):
    """By row. The first six are as the store has them."""

    key: Keys = np.zeros(1, np.int64)
    document: Keys = np.zeros(1, np.int64)
    chapter: Keys = np.zeros(1, np.int64)
    position: NDArray[np.int32] = np.zeros(1, np.int32)
    length: NDArray[np.float32] = np.zeros(1, np.float32)
    timestamp: Keys = np.zeros(1, np.int64)
    spot: NDArray[np.int32] = np.zeros(1, np.int32)
    """0 in a dead row."""
    before: NDArray[np.int32] = np.zeros(1, np.int32)
    after: NDArray[np.int32] = np.zeros(1, np.int32)
    opening: NDArray[np.int32] = np.zeros(1, np.int32)
    """The first passage of its whole: of its chapter, or else its document."""
    whole_length: NDArray[np.float32] = np.zeros(1, np.float32)

    def link(self, documents: Keys) -> None:
        """Works out the last four for these documents."""
        rows = np.flatnonzero(np.isin(self.document, documents) & (self.spot > 0))
        if not len(rows):
            return
        rows = rows[np.lexsort((self.position[rows], self.document[rows]))]
        adjoin = (np.diff(self.document[rows]) == 0) & (np.diff(self.position[rows]) == 1)
        self.before[rows] = np.append(0, rows[:-1] * adjoin)
        self.after[rows] = np.append(rows[1:] * adjoin, 0)

        rows = rows[np.lexsort((self.chapter[rows], self.document[rows]))]
        opens = np.append(True, (np.diff(self.document[rows]) != 0) | (np.diff(self.chapter[rows]) != 0))
        wholes = np.cumsum(opens) - 1
        self.opening[rows] = rows[opens][wholes]
        self.whole_length[rows] = np.bincount(wholes, self.length[rows])[wholes]


@dataclass(frozen=True, eq=False)
class Layout:
    """One state of the palace. A row keeps its words and its vector: a drawer that is reworded gets a new one."""

    lineage: object = field(default_factory=object)
    """Layouts that share it mean the same by a row."""
    spots: dict[Spot, int] = field(default_factory=dict)
    """Numbered from 1."""
    row_of: NDArray[np.int32] = field(default_factory=lambda: np.zeros(1, np.int32))
    """By key. It ends with a key that is unused."""
    columns: Columns = field(default_factory=Columns)
    postings: Postings = field(default_factory=Postings)

    def __len__(self) -> int:
        return len(self.columns.key)

    def rows(self, keys: Keys | list[int]) -> Rows:
        # Clipped, since the vector index may be ahead of the snapshot.
        return self.row_of.take(keys, mode="clip").astype(np.intp)

    def updated(self, db: sqlite3.Connection, moved: list[int] | None, reworded: list[int] | None) -> "Layout":
        """With these drawers, or all, as `db` has them."""
        if moved is None or reworded is None or len(self) > 1.5 * self.total + _SPARE_DEAD_ROWS:
            return Layout()._with(db, db.execute(_BY_SPOT.format("1")).fetchall(), [], [])
        touched = [*moved, *reworded]
        found = db.execute(_BY_SPOT.format(f"key {IN_LIST}"), [as_list(touched)]).fetchall()
        return self._with(db, found, touched, reworded)

    def _with(
        self, db: sqlite3.Connection, by_spot: list[sqlite3.Row], touched: list[int], reworded: list[int]
    ) -> "Layout":
        spots, tables, numbers = dict(self.spots), [np.zeros((0, _NUMBERS), np.int64)], [0]
        for wing, room, layer, kind, is_stale, tags, listed in by_spot:
            spot = Spot(wing, room, layer, kind, is_stale, tuple(json.loads(tags)))
            numbers.append(spots.setdefault(spot, len(spots) + 1))
            tables.append(parse_keys(listed).reshape(-1, _NUMBERS))
        keys, documents, *_ = stored = np.concatenate(tables).T

        row_of = grown(self.row_of, int(keys.max(initial=0)) + 2)
        row_of.put(reworded, 0, mode="clip")
        new_keys = np.sort(keys[row_of[keys] == 0])
        row_of[new_keys] = np.arange(len(new_keys)) + len(self)

        columns = Columns._make(grown(column, len(self) + len(new_keys)) for column in self.columns)
        earlier, rows = self.rows(touched), row_of[keys]
        columns.spot[earlier] = 0
        columns.spot[rows] = np.repeat(numbers, [len(table) for table in tables])
        for column, values in zip(columns[:_NUMBERS], stored, strict=True):
            np.put(column, rows, values)
        columns.link(np.union1d(documents, self.columns.document[earlier]))
        return Layout(self.lineage, spots, row_of, columns, self.postings.extended(db, new_keys, row_of))

    def where(self, wanted: list[bool]) -> Mask:
        """By row, from a verdict on each spot."""
        return np.array([False, *wanted]).take(self.columns.spot)

    @cached_property
    def sizes(self) -> dict[Spot, int]:
        counts = np.bincount(self.columns.spot, minlength=len(self.spots) + 1).tolist()
        return {spot: counts[number] for spot, number in self.spots.items() if counts[number]}

    @cached_property
    def total(self) -> int:
        return int(np.count_nonzero(self.columns.spot))

    @cached_property
    def wholes(self) -> Rows:
        """By row, a small number for its chapter or document."""
        opening = self.columns.opening
        return np.cumsum(opening == np.arange(len(self), dtype=np.int32), dtype=np.intp).take(opening)

    @cached_property
    def is_talk(self) -> Mask:
        return self.where([spot.kind == "conversation" or speaker_in(spot.tags) is not None for spot in self.spots])

    @cached_property
    def in_the_smallest_rooms(self) -> Rows:
        sizes: Counter[tuple[str, str]] = Counter()
        for spot, size in self.sizes.items():
            sizes[spot.wing, spot.room] += size
        rooms = sorted(sizes, key=lambda room: (sizes[room], room))
        totals = accumulate(sizes[room] for room in rooms)
        small = {room for room, total in zip(rooms, totals, strict=True) if total <= _IN_THE_SMALLEST_ROOMS}
        return np.flatnonzero(self.where([(spot.wing, spot.room) in small for spot in self.spots]))


class Layouts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._newest = Layout()

    @contextmanager
    def snapshot(self) -> Iterator[tuple[sqlite3.Connection, Layout]]:
        """The store and its layout, of one moment."""
        feeds = self._store.moved, self._store.reworded
        with self._store.read(may_share=False) as db:
            with self._lock:  # so that each layout is of a later moment than the last
                marks = [feed.mark() for feed in feeds]
                scalar(db, "SELECT 1 FROM meta")  # the first read fixes the moment
                if (changes := [feed.keys() for feed in feeds]) != [[], []]:
                    self._newest = self._newest.updated(db, *changes)
                    for feed, mark in zip(feeds, marks, strict=True):
                        feed.forget_up_to(mark)
                layout = self._newest
            yield db, layout
