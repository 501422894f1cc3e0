"""The contradictions that are still open: two statements that claim the same thing differently.

Any link between the two sides settles one.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from cortexd.common.lazy_regex import regex
from cortexd.memories.extraction.changes_of_mind import quantities_in, replaces
from cortexd.store import drawers, memories
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.text.similarity.differences import Contrast, contrast
from cortexd.text.terms import Terms, terms_of

_MAX_VERSIONS = 5
"""More look-alikes than this are a series, such as the lines of a log."""
_MEMORIES_COMPARED = 2000
_BEFORE_A_VALUE = (
    "at|to|is|are|of|after|every|for|within|most|least|in|on|by|uses?|takes?|needs?|has|have|keeps?|port|version"
)
_LABELS = "step|phase|part|section|chapter|item|issue|ticket|task|option|case|example|figure|table|line|week|day"
_VERSION = regex(r"\d[.:/-]\d|\b(?:19|20)\d\d\b|#\d")


class Contradiction(NamedTuple):
    older: sqlite3.Row
    newer: sqlite3.Row
    older_id: str
    newer_id: str
    """The ids that a link between the two sides takes."""
    contrast: Contrast


def still_open(db: sqlite3.Connection) -> list[Contradiction]:
    """The open contradictions, likeliest first: written memories, then important ones, then new ones."""
    settled = {frozenset(ends) for ends in db.execute("SELECT from_id, to_id FROM links WHERE strength IS NULL")}
    superseded = set(column(db, "SELECT to_id FROM links JOIN drawers ON id = from_id WHERE type = 'supersedes'"))
    found = [
        contradiction
        for family in _families(db.execute("SELECT first, second FROM contradictions"))
        if len(family) <= _MAX_VERSIONS
        for contradiction in _among(db, family, settled, superseded)
        if _claim_the_same(contradiction)
    ]
    pairs = settled | {frozenset((one.older_id, one.newer_id)) for one in found}
    found += (one for one in _in_other_words(db, superseded) if frozenset((one.older_id, one.newer_id)) not in pairs)
    unheard = memories.unaccepted(db, (end for one in found for end in (one.older_id, one.newer_id)))
    return sorted(
        (one for one in found if unheard.isdisjoint((one.older_id, one.newer_id))), key=_likelihood, reverse=True
    )


def _claim_the_same(found: Contradiction) -> bool:
    """Whether two look-alikes are about one thing. Mostly, each of many things gets the same sentence."""
    older, newer, (difference, old, new) = found.older, found.newer, found.contrast
    is_in_files = older["path"] is not None and newer["path"] is not None
    headings = [{term for term in terms_of(row["heading"]) if not term[0].isdigit()} for row in (older, newer)]
    if is_in_files and (older["document"] == newer["document"] or headings[0] != headings[1]):
        return False
    if difference == "negation":
        return True
    # A value follows its verb or preposition. What comes first, or after a noun, names the thing: "step 2".
    is_a_value = re.search(
        rf"(?i)\b(?:{_BEFORE_A_VALUE}) \W?{re.escape(old.split()[0])}", " ".join(older["text"].split())
    )
    if difference == "number":
        has_a_unit = re.search(
            rf"\b{re.escape(old.split()[-1])} ?(?:%|[kmgt]i?b\b|ms\b|(?!is|was|has)\w+s\b)", older["text"].lower()
        )
        is_a_label = re.search(rf"(?i)\b(?:{_LABELS}) {re.escape(old.split()[0])}\b", older["text"])
        is_plainly_one = (is_a_value or has_a_unit) and not _VERSION.search(f"{old} {new}")
        return not is_a_label and bool(is_plainly_one or not is_in_files)
    return not is_in_files and (replaces(newer["text"], older["text"]) or (difference == "name" and bool(is_a_value)))


@lru_cache(_MEMORIES_COMPARED)
def _quantities(text: str) -> list[tuple[Terms, str]]:
    return list(quantities_in(text))


def _in_other_words(db: sqlite3.Connection, superseded: set[str]) -> Iterator[Contradiction]:
    """The memories that give one thing different numbers, in sentences that need not look alike."""
    sql = f"""SELECT drawers.key FROM documents CROSS JOIN drawers ON document = documents.key
              WHERE path IS NULL AND kind {IN_LIST} AND NOT stale
              ORDER BY documents.key DESC LIMIT {_MEMORIES_COMPARED}"""
    sql = f"SELECT key FROM drawers WHERE key IN ({sql}) AND text GLOB '*[0-9]*'"
    keys = column(db, sql, [as_list(["memory", "decision", "convention", "finding", "component"])])
    owners = drawers.owners(db, keys)
    claims: dict[tuple[str, Terms], dict[str, sqlite3.Row]] = defaultdict(dict)
    for row in sorted(drawers.by_keys(db, keys).values(), key=_age):
        for subject, value in _quantities(row["text"]) if owners[row["key"]] not in superseded else ():
            claims[row["wing"], subject][value] = row
    for values in claims.values():
        versions = sorted(values.items(), key=lambda pair: _age(pair[1])) if len(values) <= _MAX_VERSIONS else []
        for (old, older), (new, newer) in pairwise(versions):
            if (old_id := owners[older["key"]]) != (new_id := owners[newer["key"]]):
                yield Contradiction(older, newer, old_id, new_id, Contrast("number", old, new))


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
