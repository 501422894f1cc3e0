"""What an operation did, read from its record."""

import sqlite3

from cortexd import wire
from cortexd.store import memories, operations
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.store import resolve_id

_ROWS = "SELECT table_name, coalesce(after, before) AS row FROM changes WHERE operation = ? ORDER BY key"
_DRAWERS = f"""SELECT DISTINCT coalesce(json_extract(row, '$.drawer'), json_extract(row, '$.part_of'),
                                        json_extract(row, '$.id'))
               FROM ({_ROWS}) WHERE table_name IN ('drawers', 'memories', 'facts', 'patterns', 'folds', 'fades')"""
_LINKS = f"""SELECT DISTINCT json_extract(row, '$.from_id'), json_extract(row, '$.type'), json_extract(row, '$.to_id')
             FROM ({_ROWS}) WHERE table_name = 'links'"""


def of_operation(db: sqlite3.Connection, prefix: str, limit: int) -> wire.OperationDetail:
    """Only what the palace still holds is listed, so nothing that was forgotten shows here."""
    item_id = resolve_id(db, "operations", prefix, "`cortex history` lists them.")
    row = db.execute("SELECT * FROM operations WHERE id = ?", [item_id]).fetchone()
    touched, linked = column(db, _DRAWERS, [row["key"]]), db.execute(_LINKS, [row["key"]]).fetchall()
    named = as_list([*touched, *(end for first, _, second in linked for end in (first, second))])
    present = set(column(db, f"SELECT id FROM drawers WHERE id {IN_LIST}", [named]))
    touched = [drawer for drawer in touched if drawer in present]
    linked = [link for link in linked if present.issuperset(link[::2])]
    nodes = memories.nodes(db, [*touched[:limit], *(end for link in linked[:limit] for end in link[::2])])
    return {
        **operations.to_wire(row),
        "drawers": [nodes[drawer] for drawer in touched[:limit]],
        "links": [
            {"origin": nodes[first], "type": link_type, "target": nodes[second]}
            for first, link_type, second in linked[:limit]
        ],
        "left_out": len(touched[limit:]) + len(linked[limit:]),
    }
