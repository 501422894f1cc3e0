"""Settles what only goes wrong once two machines' work is together: one thing twice, and supersessions in a circle.

Each machine comes to the same result, so it does not matter which gets there first.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from cortexd.evolution import lookup, pattern_writer
from cortexd.memories import conventions, derived
from cortexd.store import dismissals, drawer_writes, drawers, links, memories, patterns
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.sync.reading import ITEM
from cortexd.sync.writing import StoreWriter

_SAME_FACTS = f"""SELECT json_group_array(id) FROM facts CROSS JOIN drawers ON id = drawer
                  WHERE subject_key IN (SELECT subject_key FROM facts WHERE drawer {IN_LIST})
                  GROUP BY wing, subject_key, predicate_key, object_key, valid_from, valid_to HAVING count(*) > 1"""
_SAME_GUARDS = "SELECT json_group_array(id) FROM guards GROUP BY wing, command, reason HAVING count(*) > 1"
_MEMORIES = "SELECT memories.*, wing FROM memories CROSS JOIN drawers ON id = drawer"


def settle(db: sqlite3.Connection, writer: StoreWriter, arrivals: Collection[str], now: int) -> None:
    new = {name.partition("/")[2] for name in arrivals}
    for ids in _with_a_new_one(map(json.loads, column(db, _SAME_GUARDS)), new):
        for other in sorted(ids)[1:]:
            writer.remove(f"guard/{other}")
    facts = (sorted(json.loads(ids)) for ids in column(db, _SAME_FACTS, [as_list(new)]))
    for ids in _with_a_new_one([*facts, *_same_patterns(db, new), *_same_memories(db, new, now)], new):
        for other in ids[1:]:
            _join(db, ids[0], other, now)
            writer.remove(ITEM + other)
    # A link counts once both of its ends are here, so an end may be what closes a circle.
    ends = new | {name.split("/")[1] for name in arrivals if name.startswith("link/")}
    _break_circles(
        db, column(db, f"SELECT to_id FROM links WHERE type = 'supersedes' AND from_id {IN_LIST}", [as_list(ends)])
    )


def _with_a_new_one(groups: Iterable[list[str]], new: set[str]) -> list[list[str]]:
    return [ids for ids in groups if not new.isdisjoint(ids)]


def _same_patterns(db: sqlite3.Connection, new: set[str]) -> Iterator[list[str]]:
    """Patterns of one wing with the same error and a fix in common. A promoted one comes first."""
    sql = f"""SELECT drawer, wing, error FROM patterns CROSS JOIN drawers ON id = drawer
              WHERE error IN (SELECT error FROM patterns WHERE drawer {IN_LIST}) ORDER BY promoted_to IS NULL, drawer"""
    alike = defaultdict(list)
    for item_id, wing, error in db.execute(sql, [as_list(new)]):
        alike[wing, error].append(item_id)
    for ids in (ids for ids in alike.values() if len(ids) > 1):
        marks = {item_id: {fix.mark for _, fix in patterns.fixes(db, item_id)} for item_id in ids}
        while ids:
            same = [item_id for item_id in ids if item_id == ids[0] or marks[item_id] & marks[ids[0]]]
            yield same
            ids[:] = [item_id for item_id in ids if item_id not in same]


def _same_memories(db: sqlite3.Connection, new: set[str], now: int) -> Iterator[list[str]]:
    """Handoffs of one conversation, and statements in the same words. The one to keep comes first."""
    came = list(filter(derived.is_automatic, db.execute(f"{_MEMORIES} WHERE drawer {IN_LIST}", [as_list(new)])))
    titles, conversations = [row["title"] for row in came if row["speaker"]], [row["conversation"] for row in came]
    lowered = "SELECT lower(value) FROM json_each(?)"
    near = [
        *db.execute(f"{_MEMORIES} WHERE memories.conversation {IN_LIST} AND kind = 'diary'", [as_list(conversations)]),
        *(db.execute(f"{_MEMORIES} WHERE lower(title) IN ({lowered})", [as_list(titles)]) if titles else ()),
    ]
    alike = defaultdict(set)
    for row in filter(derived.is_automatic, near):
        alike[row["wing"], row["title"].lower() if row["speaker"] else row["conversation"]].add(row["document"])
    for documents in (documents for documents in alike.values() if len(documents) > 1):
        found = [memories.load(db, document) for document in documents]
        # A rule that was said anew after its end is another than the one that ended.
        ended = {_origin(one) for one in found if conventions.was_removed(one) or links.successors(db, [one.id], now)}
        lives = defaultdict(list)
        for one in sorted(found, key=_rank):
            lives[_origin(one) in ended and _origin(one)].append(one.id)
        yield from lives.values()


def _origin(stored: memories.StoredMemory) -> tuple[str, int]:
    return stored.memory.conversation or "", stored.head["timestamp"]


def _rank(stored: memories.StoredMemory) -> tuple[object, ...]:
    """The one that the user has dealt with comes first, and of handoffs the one that has heard more."""
    memory = stored.memory
    heard_until = 0 if memory.speaker else stored.head["timestamp"]
    return not memory.promoted_to, not memory.confirmed, memory.is_candidate, -heard_until, stored.id


def _join(db: sqlite3.Connection, kept_id: str, other_id: str, now: int) -> None:
    """Gives the twin that stays the other's pin, links and dismissal, and its sayings or its fixes."""
    head, other_head = drawers.by_id(db, kept_id), drawers.by_id(db, other_id)
    if other_head["pinned"]:
        drawer_writes.set_pinned(db, [row["key"] for row in drawers.of_document(db, head["document"])], pinned=True)
    elif other_head["stale"] == drawers.REMOVED:
        drawer_writes.retract_documents(db, [head["document"]])
    if dismissals.among(db, [other_id]):
        dismissals.add(db, kept_id)
    sql = "DELETE FROM links WHERE (from_id = ?1 OR to_id = ?1) AND strength IS NULL RETURNING *"
    for link in db.execute(sql, [other_id]).fetchall():
        origin, target = (kept_id if link[end] == other_id else link[end] for end in ("from_id", "to_id"))
        if origin != target and links.add(db, origin, link["type"], target, now):
            links.set_metadata(db, origin, link["type"], target, json.loads(link["metadata"]))
    _join_patterns(db, kept_id, other_id)
    _join_memories(db, kept_id, other_id)


def _join_patterns(db: sqlite3.Connection, kept_id: str, other_id: str) -> None:
    kept, other = patterns.find(db, kept_id), patterns.find(db, other_id)
    if kept and other:
        db.execute("UPDATE occurrences SET pattern = ? WHERE pattern = ?", [kept_id, other_id])
        for _, fix in patterns.fixes(db, other_id):
            pattern_writer.add_fix(db, kept, fix, lookup.report_in(fix.error, fix.site))
        pattern_writer.save(db, kept, dismissed=kept.pattern.dismissed or other.pattern.dismissed)


def _join_memories(db: sqlite3.Connection, kept_id: str, other_id: str) -> None:
    db.execute("UPDATE remarks SET memory = ? WHERE memory = ?", [kept_id, other_id])
    kept, other = memories.find(db, kept_id), memories.find(db, other_id)
    if kept and other:
        known = max(len(kept.memory.evidence), len(other.memory.evidence))
        conventions.add_evidence(db, kept, other.memory.evidence)
        sql = """UPDATE memories SET mentions = max(mentions, ?) + json_array_length(evidence) - ?,
                 accepted = max(accepted, ?), everywhere = max(everywhere, ?) WHERE drawer = ?"""
        db.execute(sql, [other.memory.mentions, known, other.memory.accepted, other.memory.everywhere, kept_id])


def _break_circles(db: sqlite3.Connection, superseded: list[str]) -> None:
    """Drops the links of a circle by which an older memory supersedes a newer one. Every circle has one."""
    always = 2**62

    def age(item_id: str) -> tuple[int, str]:
        return drawers.by_id(db, item_id)["timestamp"], item_id

    edges = [(new, old) for old, later in links.successors(db, superseded, always).items() for new in later]
    wrong = [
        (new, old) for new, old in edges if age(new) < age(old) and links.would_close_a_circle(db, new, old, always)
    ]
    db.executemany("DELETE FROM links WHERE from_id = ? AND type = 'supersedes' AND to_id = ?", wrong)
