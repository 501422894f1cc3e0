"""What a hit shows besides its text: whether it still holds, its duplicates and its links."""

import sqlite3
from collections.abc import Collection, Iterator, Mapping

from cortexd import wire
from cortexd.common.dates import shortest
from cortexd.mining import named_files
from cortexd.store import drawers, facts, fades, folds, links, memories
from cortexd.store.database import IN_LIST, as_list, scalar

_BY_WAY_OF_SHOWN = 3
_STATES = {"changed": "has changed since", "gone": "is gone"}
_UNACCEPTED = {
    False: "the agent said this, and the user has not accepted it",
    True: "the user said this, perhaps only for the task at hand",
}


def validity_of(db: sqlite3.Connection, rows: Collection[sqlite3.Row], now: int, own: str) -> dict[int, wire.Standing]:
    """Whether each drawer still holds, by its key. `own` is the palace's folder."""
    owners = drawers.owners(db, (row["key"] for row in rows))
    successors = links.successors(db, owners.values(), now)
    titles = memories.nodes(db, (ids[-1] for ids in successors.values())) if successors else {}
    dated = facts.by_ids(db, (owners[row["key"]] for row in rows if row["kind"] == "fact"))
    documents = {row["document"] for row in rows if row["path"] is None}
    sql = f"SELECT document, status, accepted, speaker FROM memories WHERE document {IN_LIST}"
    typed = {row["document"]: row for row in db.execute(sql, [as_list(documents)])}
    named = {
        document: [(file.name, named_files.state_of(file, own)) for file in named_files.of_document(db, document)]
        for document in documents
    }

    found: dict[int, wire.Standing] = {}
    for row in rows:
        owner, memory, files = owners[row["key"]], typed.get(row["document"]), named.get(row["document"], [])
        successor = successors.get(owner, [None])[-1]
        found[row["key"]] = {
            "status": memory["status"] if memory else None,
            "superseded_by": successor,
            "successor_title": successor and titles[successor]["title"],
            "files": [state for _, state in files],
            "cautions": [
                *([f"superseded by {successor}"] if successor else []),
                *(_out_of_date(dated[owner].fact, now) if owner in dated else []),
                *([_UNACCEPTED[memory["speaker"] == "user"]] if memory and not memory["accepted"] else []),
                *(f"{name} {_STATES[file['state']]}" for name, file in files if file["state"] != "same"),
            ],
        }
    return found


def relations(db: sqlite3.Connection, rows: Mapping[int, sqlite3.Row], maximum: int | None) -> dict[int, wire.Related]:
    """Each drawer's duplicates and links, up to `maximum` of each, by its key."""
    keys, has_work = list(rows), scalar(db, "SELECT 1 FROM links WHERE conversation NOT NULL")
    owners, folded, faded = drawers.owners(db, keys), folds.origins(db, keys, maximum), fades.among(db, keys)
    found: dict[int, wire.Related] = {}
    for key in keys:
        copies, origins = folded.get(key, (1, []))
        linked = links.neighbours(db, owners[key], maximum)
        further = links.by_way_of(db, rows[key], maximum and _BY_WAY_OF_SHOWN) if has_work else []
        known = {owners[key], *(link["other"]["id"] for link in linked)}
        linked = [*linked, *(link for link in further if link["other"]["id"] not in known)][:maximum]
        found[key] = {"copies": copies, "origins": origins, "links": linked, "faded": key in faded}
    return found


def _out_of_date(fact: facts.FactRow, now: int) -> Iterator[str]:
    start, end = fact.span
    if end <= now:
        yield f"ended {shortest(end)}"
    elif start > now:
        yield f"begins {shortest(start)}"
