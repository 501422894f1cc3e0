"""What an operation did, read from its record."""

import sqlite3

from cortexd import wire
from cortexd.store import memories
from cortexd.store.database import IN_LIST, as_list, column

_ROWS = "SELECT table_name, coalesce(after, before) AS row FROM changes WHERE operation = ? ORDER BY key"
_DRAWERS = f"""SELECT DISTINCT coalesce(json_extract(row, '$.drawer'), json_extract(row, '$.part_of'),
                                        json_extract(row, '$.id'))
               FROM ({_ROWS}) WHERE table_name IN ('drawers', 'memories', 'facts', 'patterns', 'folds', 'fades')"""
_LINKS = f"""SELECT DISTINCT json_extract(row, '$.from_id'), json_extract(row, '$.type'), json_extract(row, '$.to_id')
             FROM ({_ROWS}) WHERE table_name = 'links'"""


def memories_of(db: sqlite3.Connection, operation: int) -> list[str]:
    """The ids of the memories that an operation wrote, but for handoffs."""
    sql = f"""SELECT DISTINCT json_extract(row, '$.drawer') FROM ({_ROWS})
              WHERE table_name = 'memories' AND json_extract(row, '$.speaker') NOT NULL"""
    return column(db, sql, [operation])


def touched_by(db: sqlite3.Connection, operation: int, limit: int) -> wire.Touched:
    """Only what the palace still holds is listed."""
    touched, linked = column(db, _DRAWERS, [operation]), db.execute(_LINKS, [operation]).fetchall()
    named = as_list([*touched, *(end for first, _, second in linked for end in (first, second))])
    present = set(column(db, f"SELECT id FROM drawers WHERE id {IN_LIST}", [named]))
    touched = [drawer for drawer in touched if drawer in present]
    linked = [link for link in linked if present.issuperset(link[::2])]
    nodes = memories.nodes(db, [*touched[:limit], *(end for link in linked[:limit] for end in link[::2])])
    return {
        "drawers": [nodes[drawer] for drawer in touched[:limit]],
        "links": [
            {"origin": nodes[first], "type": link_type, "target": nodes[second]}
            for first, link_type, second in linked[:limit]
        ],
        "left_out": len(touched[limit:]) + len(linked[limit:]),
    }
