"""The place of every drawer, as arrays in memory, so that a search reads only the rows of its finalists."""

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
from cortexd.search.postings import PostingsCache
from cortexd.store.database import IN_LIST, as_list, scalar
from cortexd.store.drawers import Filters
from cortexd.store.store import Store
from cortexd.text.words import speaker_in

_IN_THE_SMALLEST_ROOMS = 1500
_SPARE_DEAD_ROWS = 5000
# The LIMIT keeps the texts out of the sort. One garbled row must not fail every search.
_BY_GROUP = """SELECT wing, room, layer, kind, is_stale, iif(json_valid(tags), tags, '[]'), group_concat(numbers) FROM (
                  SELECT wing, room, layer, kind, stale != 0 AS is_stale, tags, printf('%d,%d,%d,%d,%d,%d',
                      key, document, chapter, position, length(text), timestamp) AS numbers
                  FROM drawers NOT INDEXED WHERE {} LIMIT -1)
              GROUP BY 1, 2, 3, 4, 5, 6"""
_NUMBERS = 6


class FilterGroup(NamedTuple):
    """The filterable values that many drawers have in common."""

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
            and (filters.commits or self.kind != "commit")
            and (filters.stale or not self.is_stale)
            and all(any(tag.lstrip("#") == own.lstrip("#") for own in self.tags) for tag in filters.tags)
        )


class Columns(NamedTuple):
    """Arrays with one entry for each row. The first six are as the store has them."""

    key: Keys = np.zeros(1, np.int64)
    document: Keys = np.zeros(1, np.int64)
    chapter: Keys = np.zeros(1, np.int64)
    position: NDArray[np.int32] = np.zeros(1, np.int32)
    length: NDArray[np.float32] = np.zeros(1, np.float32)
    timestamp: Keys = np.zeros(1, np.int64)
    group: NDArray[np.int32] = np.zeros(1, np.int32)
    """The number of the row's `FilterGroup`, or 0 in a dead row."""
    before: NDArray[np.int32] = np.zeros(1, np.int32)
    after: NDArray[np.int32] = np.zeros(1, np.int32)
    opening: NDArray[np.int32] = np.zeros(1, np.int32)
    """The row of the first passage of the same chapter, or else document."""
    whole_length: NDArray[np.float32] = np.zeros(1, np.float32)

    def link(self, documents: Keys) -> None:
        """Computes `before`, `after`, `opening` and `whole_length` for these documents."""
        rows = np.flatnonzero(np.isin(self.document, documents) & (self.group > 0))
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
class SearchSnapshot:
    """One state of the palace. A row keeps its words and its vector: a drawer that is reworded gets a new one."""

    lineage: object = field(default_factory=object)
    """A token that snapshots share as long as their row numbers mean the same."""
    groups: dict[FilterGroup, int] = field(default_factory=dict)
    """Each group's number, from 1."""
    row_of: NDArray[np.int32] = field(default_factory=lambda: np.zeros(1, np.int32))
    """Each drawer's row, by its key. The last entry is of a key that is unused."""
    columns: Columns = field(default_factory=Columns)
    postings: PostingsCache = field(default_factory=PostingsCache)

    def __len__(self) -> int:
        return len(self.columns.key)

    def rows(self, keys: Keys | list[int]) -> Rows:
        # Clipped, since the vector index may be ahead of the snapshot.
        return self.row_of.take(keys, mode="clip").astype(np.intp)

    def updated(self, db: sqlite3.Connection, moved: list[int] | None, reworded: list[int] | None) -> "SearchSnapshot":
        """A snapshot with these drawers, or all for None, as `db` has them."""
        if moved is None or reworded is None or len(self) > 1.5 * self.total + _SPARE_DEAD_ROWS:
            return SearchSnapshot()._with(db, db.execute(_BY_GROUP.format("1")).fetchall(), [], [])
        touched = [*moved, *reworded]
        found = db.execute(_BY_GROUP.format(f"key {IN_LIST}"), [as_list(touched)]).fetchall()
        return self._with(db, found, touched, reworded)

    def _with(
        self, db: sqlite3.Connection, by_group: list[sqlite3.Row], touched: list[int], reworded: list[int]
    ) -> "SearchSnapshot":
        groups, tables, numbers = dict(self.groups), [np.zeros((0, _NUMBERS), np.int64)], [0]
        for wing, room, layer, kind, is_stale, tags, listed in by_group:
            group = FilterGroup(wing, room, layer, kind, is_stale, tuple(json.loads(tags)))
            numbers.append(groups.setdefault(group, len(groups) + 1))
            tables.append(parse_keys(listed).reshape(-1, _NUMBERS))
        keys, documents, *_ = stored = np.concatenate(tables).T

        row_of = grown(self.row_of, int(keys.max(initial=0)) + 2)
        row_of.put(reworded, 0, mode="clip")
        new_keys = np.sort(keys[row_of[keys] == 0])
        row_of[new_keys] = np.arange(len(new_keys)) + len(self)

        columns = Columns._make(grown(column, len(self) + len(new_keys)) for column in self.columns)
        earlier, rows = self.rows(touched), row_of[keys]
        columns.group[earlier] = 0
        columns.group[rows] = np.repeat(numbers, [len(table) for table in tables])
        for column, values in zip(columns[:_NUMBERS], stored, strict=True):
            np.put(column, rows, values)
        columns.link(np.union1d(documents, self.columns.document[earlier]))
        return SearchSnapshot(self.lineage, groups, row_of, columns, self.postings.extended(db, new_keys, row_of))

    def where(self, wanted: list[bool]) -> Mask:
        """A mask of rows, from a verdict on each group."""
        return np.array([False, *wanted]).take(self.columns.group)

    @cached_property
    def sizes(self) -> dict[FilterGroup, int]:
        counts = np.bincount(self.columns.group, minlength=len(self.groups) + 1).tolist()
        return {group: counts[number] for group, number in self.groups.items() if counts[number]}

    @cached_property
    def total(self) -> int:
        return int(np.count_nonzero(self.columns.group))

    @cached_property
    def wholes(self) -> Rows:
        """For each row, a small number for its chapter or document."""
        opening = self.columns.opening
        return np.cumsum(opening == np.arange(len(self), dtype=np.int32), dtype=np.intp).take(opening)

    @cached_property
    def is_dialogue(self) -> Mask:
        return self.where([group.kind == "conversation" or speaker_in(group.tags) is not None for group in self.groups])

    @cached_property
    def in_the_smallest_rooms(self) -> Rows:
        sizes: Counter[tuple[str, str]] = Counter()
        for group, size in self.sizes.items():
            sizes[group.wing, group.room] += size
        rooms = sorted(sizes, key=lambda room: (sizes[room], room))
        totals = accumulate(sizes[room] for room in rooms)
        small = {room for room, total in zip(rooms, totals, strict=True) if total <= _IN_THE_SMALLEST_ROOMS}
        return np.flatnonzero(self.where([(group.wing, group.room) in small for group in self.groups]))


class SnapshotCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._newest = SearchSnapshot()

    @contextmanager
    def snapshot(self) -> Iterator[tuple[sqlite3.Connection, SearchSnapshot]]:
        """A read transaction, and the `SearchSnapshot` of the same moment."""
        feeds = self._store.moved, self._store.reworded
        with self._store.read(may_share=False) as db:
            with self._lock:  # so that each snapshot is of a later moment than the last
                marks = [feed.mark() for feed in feeds]
                scalar(db, "SELECT 1 FROM meta")  # the first read fixes the moment
                if (changes := [feed.keys() for feed in feeds]) != [[], []]:
                    self._newest = self._newest.updated(db, *changes)
                    for feed, mark in zip(feeds, marks, strict=True):
                        feed.forget_up_to(mark)
                snapshot = self._newest
            yield db, snapshot
