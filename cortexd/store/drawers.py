"""Reading drawers: filters, and the shape in which they cross the socket."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Final, cast, get_args

from cortexd import wire
from cortexd.common import commit_paths
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError, nearest
from cortexd.store.database import IN_LIST, as_list, column, scalar, under
from cortexd.store.store import resolve_id

ADDED_BY_HAND: Final = "added"
"""The `source` of a drawer that came from no file."""

REMOVED: Final = 1
DECAYED: Final = 2
"""The other value of `stale`. An access revives what decayed, and not what somebody removed."""

MEMORY_KINDS: Final = get_args(wire.MemoryKind)

OWNER: Final = """CASE WHEN path IS NULL THEN (
    SELECT id FROM drawers AS first WHERE first.document = drawers.document ORDER BY position, key LIMIT 1)
    ELSE drawers.id END"""
"""The id that links and commands use for a drawer: a text that was added by hand goes by its first passage."""

_SELECT = "SELECT drawers.*, documents.path FROM drawers JOIN documents ON documents.key = drawers.document"


@dataclass(frozen=True)
class Filters:
    wing: str | None = None
    room: str | None = None
    source: str | None = None
    layer: str | None = None
    kind: str | None = None
    tags: Sequence[str] = ()
    since: int | None = None
    until: int | None = None
    stale: bool = False
    only_memories: bool = False
    """Only typed memories and notes: no facts, and no passages of files."""
    status: str | None = None
    category: str | None = None
    file: str | None = None
    """With `commits`, a filter that only a search applies."""
    commits: bool = True

    @property
    def narrows(self) -> bool:
        """Whether the filters leave out more than stale drawers."""
        return self != Filters(stale=self.stale)

    def sql(self) -> tuple[str, list[object]]:
        """A condition on `drawers`, and its parameters."""
        given: list[tuple[str, object]] = [
            ("+wing = ?" if self.only_memories else "wing = ?", self.wing),  # memories are far fewer than a wing
            ("room = ?", self.room),
            ("+layer = ?" if self.wing or self.source or self.since else "layer = ?", self.layer),
            ("kind = ?", self.kind),
            ("timestamp >= ?", self.since),
            ("timestamp < ?", self.until),
            ("document IN (SELECT document FROM memories WHERE status = ? COLLATE NOCASE)", self.status),
            ("document IN (SELECT document FROM memories WHERE category = ?)", self.category),
            *(
                ("EXISTS (SELECT 1 FROM json_each(tags) WHERE ltrim(value, '#') = ltrim(?, '#'))", tag)
                for tag in self.tags
            ),
        ]
        conditions = [condition for condition, value in given if value is not None]
        parameters = [value for _, value in given if value is not None]
        if self.source is not None:
            condition, paths = under("path", self.source)
            conditions.append(f"document IN (SELECT key FROM documents WHERE {condition})")
            parameters += paths
        if self.only_memories:
            conditions.append(f"document IN (SELECT key FROM documents WHERE path IS NULL) AND +kind {IN_LIST}")
            parameters.append(as_list(MEMORY_KINDS))
        if not self.stale:
            conditions.append("drawers.key NOT IN (SELECT key FROM drawers WHERE stale)")
        return " AND ".join(conditions) or "1", parameters


def to_wire(row: sqlite3.Row) -> wire.Drawer:
    return {
        "id": row["id"],
        "text": row["text"],
        "source": row["path"] or ADDED_BY_HAND,
        "lines": [row["first_line"], row["last_line"]],
        "page": row["page"],
        "heading": row["heading"],
        "speaker": row["speaker"],
        "conversation": row["conversation"],
        "commit": commit_paths.hash_in(row["path"]),
        "wing": row["wing"],
        "room": row["room"],
        "layer": row["layer"],
        "kind": row["kind"],
        "timestamp": iso(row["timestamp"]),
        "tags": json.loads(row["tags"]),
        "importance": row["importance"],
        "pinned": bool(row["pinned"]),
        "stale": bool(row["stale"]),
    }


def to_copy(row: sqlite3.Row) -> wire.Copy:
    whole = to_wire(row)
    return cast(wire.Copy, {name: value for name, value in whole.items() if name in wire.Copy.__annotations__})


def by_id(db: sqlite3.Connection, prefix: str) -> sqlite3.Row:
    full_id = resolve_id(db, "drawers", prefix, "`cortex search` and `cortex list` show ids.")
    row: sqlite3.Row = db.execute(f"{_SELECT} WHERE id = ?", [full_id]).fetchone()
    return row


def by_keys(db: sqlite3.Connection, keys: Iterable[int]) -> dict[int, sqlite3.Row]:
    return {row["key"]: row for row in db.execute(f"{_SELECT} WHERE drawers.key {IN_LIST}", [as_list(keys)])}


def owners(db: sqlite3.Connection, keys: Iterable[int]) -> dict[int, str]:
    sql = f"SELECT drawers.key, {OWNER} FROM drawers JOIN documents ON documents.key = document"
    return dict(db.execute(f"{sql} WHERE drawers.key {IN_LIST}", [as_list(keys)]).fetchall())


def with_whole_texts(db: sqlite3.Connection, keys: Iterable[int]) -> list[sqlite3.Row]:
    """Document and key of these drawers, and of the rest of each text that was added by hand. Ordered by document."""
    sql = f"""SELECT document, key FROM drawers WHERE key {IN_LIST} OR document IN (
                  SELECT document FROM drawers JOIN documents ON documents.key = document
                  WHERE drawers.key {IN_LIST} AND path IS NULL)
              ORDER BY document"""
    return db.execute(sql, [as_list(keys)] * 2).fetchall()


def memories_of(db: sqlite3.Connection, keys: Iterable[int]) -> dict[int, str]:
    """For each of these drawers that comes from no file, a name for the memory that it is a passage of."""
    sql = f"""SELECT drawers.key, 'memory ' || document FROM drawers CROSS JOIN documents ON documents.key = document
              WHERE drawers.key {IN_LIST} AND path IS NULL"""
    return dict(db.execute(sql, [as_list(keys)]))


def owner_id(db: sqlite3.Connection, prefix: str) -> str:
    key = by_id(db, prefix)["key"]
    return owners(db, [key])[key]


def accesses_of(passages: Sequence[sqlite3.Row]) -> tuple[int, int | None]:
    """The passages' accesses in all, and the time of the last."""
    last = max(filter(None, (passage["accessed_at"] for passage in passages)), default=None)
    return sum(passage["accesses"] for passage in passages), last


def of_document(db: sqlite3.Connection, document: int) -> list[sqlite3.Row]:
    return db.execute(f"{_SELECT} WHERE document = ? ORDER BY position, drawers.key", [document]).fetchall()


def around(db: sqlite3.Connection, row: sqlite3.Row, count: int) -> tuple[list[wire.Drawer], list[wire.Drawer]]:
    """The passages before and after one, in reading order."""

    def side(comparison: str, order: str) -> list[wire.Drawer]:
        sql = f"{_SELECT} WHERE document = ? AND position {comparison} ? ORDER BY position {order} LIMIT ?"
        return [to_wire(other) for other in db.execute(sql, [row["document"], row["position"], count])]

    return side("<", "DESC")[::-1], side(">", "ASC")


def matching(db: sqlite3.Connection, filters: Filters) -> list[int]:
    condition, parameters = filters.sql()
    return column(db, f"SELECT key FROM drawers WHERE {condition}", parameters)


def newest(db: sqlite3.Connection, filters: Filters, limit: int, offset: int) -> wire.Listing:
    condition, parameters = filters.sql()
    order = "ORDER BY timestamp DESC, document DESC, position"
    # By key first, so that a late page does not sort the texts of all before it.
    page = f"SELECT key FROM drawers WHERE {condition} {order} LIMIT ? OFFSET ?"
    rows = db.execute(f"{_SELECT} WHERE drawers.key IN ({page}) {order}", [*parameters, limit, offset])
    return {
        "results": [to_wire(row) for row in rows],
        "total": scalar(db, f"SELECT count(*) FROM drawers WHERE {condition}", parameters),
    }


def by_document(db: sqlite3.Connection, filters: Filters) -> Iterable[sqlite3.Row]:
    condition, parameters = filters.sql()
    return db.execute(f"{_SELECT} WHERE {condition} ORDER BY document, position", parameters)


def by_room(db: sqlite3.Connection, filters: Filters) -> Iterable[sqlite3.Row]:
    condition, parameters = filters.sql()
    return db.execute(f"{_SELECT} WHERE {condition} ORDER BY wing, room, path, document, position", parameters)


def added_first(db: sqlite3.Connection, ids: Iterable[str], limit: int) -> list[wire.Drawer]:
    """The drawers with these ids. Those from no file come first, since nothing else holds their text."""
    sql = f"{_SELECT} WHERE id {IN_LIST} ORDER BY path IS NOT NULL, document DESC, position LIMIT ?"
    return [to_wire(row) for row in db.execute(sql, [as_list(ids), limit])]


def count(db: sqlite3.Connection) -> int:
    return int(scalar(db, "SELECT count(*) FROM drawers"))


def wings(db: sqlite3.Connection) -> list[wire.Wing]:
    sql = "SELECT wing, count(*), count(DISTINCT room) FROM drawers GROUP BY wing ORDER BY 2 DESC, 1"
    return [{"name": name, "drawers": total, "rooms": rooms} for name, total, rooms in db.execute(sql)]


def check_wing(db: sqlite3.Connection, wing: str) -> None:
    if not scalar(db, "SELECT 1 FROM drawers WHERE wing = ?", [wing]):
        other = nearest(wing, [known["name"] for known in wings(db)])
        hint = f"The nearest is {other!r}." if other else "The palace is empty."
        raise CortexError("not_found", f"There is no wing {wing!r}. {hint}")
