"""The links between drawers. A link counts only while both of its drawers exist."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

from cortexd import wire
from cortexd.common.metadata import as_json
from cortexd.store import memories
from cortexd.store.database import IN_LIST, as_list, scalar

_BOTH_ENDS = "links JOIN drawers AS origin ON origin.id = from_id JOIN drawers AS target ON target.id = to_id"
_WEIGHT = "strength NOT NULL, strength DESC, links.key"


def add(db: sqlite3.Connection, from_id: str, link_type: wire.LinkType, to_id: str, now: int) -> bool:
    """Adds a link, and returns whether it is new. A link that the DMN made becomes the caller's."""
    same, ends = "(from_id, type, to_id) = (?, ?, ?)", [from_id, link_type, to_id]
    db.execute(f"DELETE FROM links WHERE {same} AND strength NOT NULL", ends)
    if scalar(db, f"SELECT 1 FROM links WHERE {same}", ends):
        return False
    sql = "INSERT INTO links (from_id, type, to_id, created_at) VALUES (?, ?, ?, ?)"
    db.execute(sql, [from_id, link_type, to_id, now])
    return True


def set_metadata(db: sqlite3.Connection, from_id: str, link_type: wire.LinkType, to_id: str, metadata: object) -> bool:
    """Sets a link's metadata, and returns whether that changed it."""
    sql = "UPDATE links SET metadata = ?4 WHERE (from_id, type, to_id) = (?1, ?2, ?3) AND metadata != ?4"
    return db.execute(sql, [from_id, link_type, to_id, as_json(metadata)]).rowcount > 0


def _edge(row: sqlite3.Row) -> wire.Edge:
    return {
        "from_id": row["from_id"],
        "type": row["type"],
        "to_id": row["to_id"],
        "strength": row["strength"],
        "metadata": json.loads(row["metadata"]),
    }


def get(db: sqlite3.Connection, from_id: str, link_type: wire.LinkType, to_id: str) -> wire.Edge:
    sql = "SELECT * FROM links WHERE (from_id, type, to_id) = (?, ?, ?)"
    return _edge(db.execute(sql, [from_id, link_type, to_id]).fetchone())


def of_wing(
    db: sqlite3.Connection, wing: str | None, *, by_the_dmn: bool = False, newest_first: bool = False
) -> Iterator[wire.Edge]:
    """The links with an end in `wing`, or in any wing for None."""
    sql = f"""SELECT links.* FROM {_BOTH_ENDS} WHERE (?1 IS NULL OR ?1 IN (origin.wing, target.wing))
              AND (strength NOT NULL) = ?2 ORDER BY links.key {"DESC" * newest_first}"""
    return map(_edge, db.execute(sql, [wing, by_the_dmn]))


def count_connections(db: sqlite3.Connection) -> int:
    return int(scalar(db, f"SELECT count(*) FROM {_BOTH_ENDS} WHERE strength NOT NULL"))


def strongest_connections(db: sqlite3.Connection, ids: Iterable[str], link_type: wire.LinkType) -> dict[str, float]:
    sql = f"""SELECT from_id, max(strength) FROM {_BOTH_ENDS}
              WHERE from_id {IN_LIST} AND type = ? AND strength NOT NULL GROUP BY from_id"""
    return dict(db.execute(sql, [as_list(ids), link_type]))


def touching(db: sqlite3.Connection, ids: Iterable[str]) -> list[wire.Edge]:
    sql = f"SELECT links.* FROM {_BOTH_ENDS} WHERE from_id {IN_LIST} OR to_id {IN_LIST} ORDER BY links.key"
    return [_edge(row) for row in db.execute(sql, [as_list(ids)] * 2)]


def among(db: sqlite3.Connection, ids: Iterable[str]) -> list[wire.Edge]:
    sql = f"SELECT * FROM links WHERE from_id {IN_LIST} AND +to_id {IN_LIST} ORDER BY key"
    return [_edge(row) for row in db.execute(sql, [as_list(ids)] * 2)]


def ends_near(db: sqlite3.Connection, ids: Iterable[str]) -> Iterator[str]:
    """Both ends of each link that touches these, in the order of `neighbours`."""
    sql = f"SELECT from_id, to_id FROM {_BOTH_ENDS} WHERE from_id {IN_LIST} OR to_id {IN_LIST} ORDER BY {_WEIGHT}"
    return (end for ends in db.execute(sql, [as_list(ids)] * 2) for end in ends)


def other_end(link: wire.Link, drawer_id: str) -> str:
    return link["to_id"] if link["from_id"] == drawer_id else link["from_id"]


def neighbours(db: sqlite3.Connection, drawer_id: str, maximum: int | None = None) -> list[wire.Neighbour]:
    """A drawer's links: first those that people made, then the DMN's, the strongest first."""
    sql = f"""SELECT links.* FROM {_BOTH_ENDS} WHERE from_id = ?1 OR to_id = ?1 ORDER BY {_WEIGHT} LIMIT ?2"""
    found = [_edge(row) for row in db.execute(sql, [drawer_id, maximum or -1])]
    nodes = memories.nodes(db, (other_end(link, drawer_id) for link in found)) if found else {}
    return [{**link, "other": nodes[other_end(link, drawer_id)]} for link in found]


def by_way_of(db: sqlite3.Connection, row: sqlite3.Row, maximum: int | None) -> list[wire.Neighbour]:
    """The DMN's links of the whole that a drawer is a part of: its conversation, its file or its commit."""
    if row["path"] and not row["conversation"]:
        first = "(SELECT id FROM drawers WHERE document = ?1 ORDER BY position LIMIT 1)"
        condition, value = f"(from_id = {first} OR to_id = {first}) AND links.conversation NOT NULL", row["document"]
    else:
        handoff = "SELECT conversation FROM memories WHERE document = ?"
        condition = "links.conversation = ?1"
        value = row["conversation"] or (row["kind"] == "diary" and scalar(db, handoff, [row["document"]]))
    sql = f"""SELECT links.* FROM {_BOTH_ENDS} WHERE {condition}
              ORDER BY origin.kind = 'pattern', type = 'changed',
                  abs(iif(type = 'changed', origin.timestamp, target.timestamp) - ?2) LIMIT ?3"""
    found = [_edge(link) for link in db.execute(sql, [value, row["timestamp"], maximum or -1])] if value else []
    is_a_conversation, is_a_commit = not row["path"] or row["conversation"], row["kind"] == "commit"
    ends = [
        link["to_id"] if is_a_commit or (is_a_conversation and link["type"] == "changed") else link["from_id"]
        for link in found
    ]
    nodes = memories.nodes(db, ends) if found else {}
    return [{**link, "other": nodes[end]} for link, end in zip(found, ends, strict=True)]


def successors(db: sqlite3.Connection, ids: Iterable[str], now: int) -> dict[str, list[str]]:
    """What supersedes each of `ids`, newest link last, and what supersedes those in turn.

    A fact that has yet to begin supersedes nothing so far.
    """
    sql = f"""SELECT to_id, from_id FROM {_BOTH_ENDS} WHERE to_id {IN_LIST} AND type = 'supersedes'
              AND NOT EXISTS (SELECT 1 FROM facts WHERE drawer = from_id AND valid_from > ?) ORDER BY links.key"""
    found: dict[str, list[str]] = {}
    asked = set(ids)
    while asked and (rows := db.execute(sql, [as_list(asked), now]).fetchall()):
        for old, new in rows:
            found.setdefault(old, []).append(new)
        asked = {new for _, new in rows} - found.keys()
    return found


def would_close_a_circle(db: sqlite3.Connection, new_id: str, old_id: str, now: int) -> bool:
    """Whether the old drawer already supersedes the new one, directly or not."""
    return new_id == old_id or any(old_id in later for later in successors(db, [new_id], now).values())


def prune(db: sqlite3.Connection, older_than: int) -> None:
    """Drops old links to what neither the palace nor its history holds, and no file may bring back."""
    known = """SELECT id FROM drawers UNION ALL SELECT drawer FROM absent_passages
               UNION ALL SELECT json_extract(before, '$.id') FROM changes
               WHERE table_name = 'drawers' AND before NOT NULL"""
    db.execute(
        f"""WITH known AS ({known}) DELETE FROM links
            WHERE created_at < ?1 AND key NOT IN (SELECT links.key FROM {_BOTH_ENDS} WHERE created_at < ?1)
            AND (from_id NOT IN known OR to_id NOT IN known)""",
        [older_than],
    )
