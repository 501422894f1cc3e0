"""The possible contradictions that are still open. Any link between the two sides settles one."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from cortexd.store import drawers
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.text.similarity.differences import Contrast, contrast

_MAX_VERSIONS = 5
"""More look-alikes than this are a series, such as the lines of a log."""


class Contradiction(NamedTuple):
    older: sqlite3.Row
    newer: sqlite3.Row
    older_id: str
    newer_id: str
    """The ids that a link between the two sides takes."""
    contrast: Contrast


def still_open(db: sqlite3.Connection, now: int) -> list[Contradiction]:
    """The open contradictions, likeliest first: written memories, then important ones, then new ones."""
    settled = {frozenset(ends) for ends in db.execute("SELECT from_id, to_id FROM links WHERE strength IS NULL")}
    superseded = set(column(db, "SELECT to_id FROM links JOIN drawers ON id = from_id WHERE type = 'supersedes'"))
    found = [
        contradiction
        for family in _families(db.execute("SELECT first, second FROM contradictions"))
        if len(family) <= _MAX_VERSIONS
        for contradiction in _among(db, family, settled, superseded)
    ]
    return sorted(found, key=_likelihood, reverse=True)


def _likelihood(found: Contradiction) -> tuple[object, ...]:
    sides = (found.older, found.newer)
    return (
        found.contrast.difference != "word",
        sum(side["path"] is None for side in sides),
        found.older["document"] != found.newer["document"],
        max(side["importance"] for side in sides),
        _age(found.newer),
    )


def _age(row: sqlite3.Row) -> tuple[int, int]:
    return row["timestamp"], row["key"]


def _families(pairs: Iterable[tuple[int, int]]) -> Iterator[set[int]]:
    beside = defaultdict(set)
    for first, second in pairs:
        beside[first].add(second)
        beside[second].add(first)
    while beside:
        family, rim = set(), {next(iter(beside))}
        while rim:
            family |= rim
            rim = {other for wording in rim for other in beside.pop(wording)} - family
        yield family


def _among(
    db: sqlite3.Connection, family: set[int], settled: set[frozenset[str]], superseded: set[str]
) -> Iterator[Contradiction]:
    """The contradictions in one family of look-alikes, each version against the next."""
    sql = f"SELECT key, wording FROM sketches CROSS JOIN drawers USING (key) WHERE wording {IN_LIST} AND NOT stale"
    wordings = dict(db.execute(sql, [as_list(family)]))
    owners, copies = drawers.owners(db, wordings), defaultdict(list)
    for row in sorted(drawers.by_keys(db, wordings).values(), key=_age):
        copies[wordings[row["key"]]].append(row)
    in_force = (rows for rows in copies.values() if owners[rows[-1]["key"]] not in superseded)
    for old, new in pairwise(sorted(in_force, key=lambda rows: _age(rows[-1]))):
        old_ids, new_ids = ([owners[row["key"]] for row in rows] for rows in (old, new))
        is_open = old_ids[-1] != new_ids[-1] and settled.isdisjoint(map(frozenset, product(old_ids, new_ids)))
        if is_open and (found := contrast(old[-1]["text"], new[-1]["text"])):
            yield Contradiction(old[-1], new[-1], old_ids[-1], new_ids[-1], found)


def prune(db: sqlite3.Connection) -> None:
    gone = "NOT EXISTS (SELECT 1 FROM sketches WHERE wording = {})"
    db.execute(f"DELETE FROM contradictions WHERE {gone.format('first')} OR {gone.format('second')}")
