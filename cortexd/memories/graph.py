"""Linking drawers, and walking the links."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.palace import Palace
from cortexd.store import drawers, links, memories


def link(palace: Palace, first: str, second: str, link_type: wire.LinkType, metadata: object) -> wire.Linked:
    with palace.store.operation("link") as operation:
        db, now = operation.db, palace.store.now()
        from_id, to_id = _ends(db, first, second)
        if from_id == to_id:
            raise CortexError("invalid", f"Both ids stand for {from_id}. Give two different memories.")
        if link_type == "supersedes" and links.would_close_a_circle(db, from_id, to_id, now):
            raise CortexError(
                "conflict",
                f"{to_id} supersedes {from_id} already. `cortex memory graph {from_id}` shows how, "
                "and `cortex memory unlink` takes a link away.",
            )
        verb = "Linked" if links.add(db, from_id, link_type, to_id, now) else "Already linked"
        if metadata is not None and links.set_metadata(db, from_id, link_type, to_id, metadata):
            verb = "Linked"
        operation.summary = f"{verb}: {from_id} {link_type} {to_id}"
        edge = links.get(db, from_id, link_type, to_id)
    return {**operation.result(), "link": edge}


def unlink(palace: Palace, first: str, second: str, link_type: wire.LinkType | None) -> wire.Changed:
    with palace.store.operation("unlink") as operation:
        from_id, to_id = _ends(operation.db, first, second)
        meant = "FROM links WHERE from_id = ? AND to_id = ? AND type = coalesce(?, type)"
        keep_away = f"INSERT INTO unlinked (from_id, to_id) SELECT from_id, to_id {meant} AND strength NOT NULL"
        operation.db.execute(keep_away, [from_id, to_id, link_type])
        if not operation.db.execute(f"DELETE {meant}", [from_id, to_id, link_type]).rowcount:
            what = f"{link_type} link" if link_type else "link"
            hint = f"`cortex memory graph {from_id}` shows its links."
            raise CortexError("not_found", f"No {what} leads from {from_id} to {to_id}. {hint}")
        operation.summary = f"Unlinked {from_id} from {to_id}"
    return operation.result()


def _ends(db: sqlite3.Connection, first: str, second: str) -> tuple[str, str]:
    return drawers.owner_id(db, first), drawers.owner_id(db, second)


def children(palace: Palace, prefix: str, kind: wire.Kind | None, *, stale: bool) -> wire.Children:
    with palace.store.read() as db:
        parent = drawers.owner_id(db, prefix)
        found = {
            near["other"]["id"]: near["other"]
            for near in links.neighbours(db, parent)
            if (near["type"], near["from_id"] == parent) in (("contains", True), ("subtask_of", False))
        }
    return {"results": [one for one in found.values() if kind in (None, one["kind"]) and (stale or not one["stale"])]}


def around(palace: Palace, prefix: str, depth: int | None, limit: int) -> wire.Graph:
    """The graph that links lead to from one drawer, in either direction, the nearest first."""
    with palace.store.read() as db:
        root = drawers.owner_id(db, prefix)
        reached, rim, steps = [root], [root], 0
        while rim and steps != depth and len(reached) <= limit:
            rim = _first_distinct(chain(reached, links.ends_near(db, rim)), limit + 1)[len(reached) :]
            reached += rim
            steps += 1
        return _graph(db, root, reached, limit, "Give a --depth, or start from another id.")


def whole(palace: Palace, wing: str | None, limit: int, *, linked: bool) -> wire.Graph:
    """The graph of all memories and linked drawers. What only the DMN linked is the first to be left out."""
    with palace.store.read() as db:
        if wing is not None:
            drawers.check_wing(db, wing)

        def ends(*, by_the_dmn: bool) -> Iterator[str]:
            for edge in links.of_wing(db, wing, by_the_dmn=by_the_dmn, newest_first=True):
                yield from (edge["from_id"], edge["to_id"])

        def memory_ids() -> Iterator[str]:
            condition, parameters = drawers.Filters(wing=wing, only_memories=True).sql()
            sql = f"""SELECT {drawers.OWNER} FROM drawers JOIN documents ON documents.key = document
                      WHERE {condition} GROUP BY document ORDER BY document DESC"""
            yield from (item_id for (item_id,) in db.execute(sql, parameters))

        ids = _first_distinct(
            chain(ends(by_the_dmn=False), () if linked else memory_ids(), ends(by_the_dmn=True)), limit + 1
        )
        return _graph(db, None, ids, limit, "Give an id or a wing to see the rest.")


def _first_distinct(ids: Iterable[str], maximum: int) -> list[str]:
    """The first distinct ids. It reads no further than it must."""
    found: dict[str, None] = {}
    for item_id in ids:
        found[item_id] = None
        if len(found) == maximum:
            break
    return list(found)


def _graph(db: sqlite3.Connection, root: str | None, ids: list[str], limit: int, advice: str) -> wire.Graph:
    nodes = memories.nodes(db, ids[:limit])
    return {
        "root": root,
        "nodes": list(nodes.values()),
        "edges": links.among(db, nodes),
        "truncated": len(ids) > limit,
        "notices": [f"Only {len(nodes):,} memories are shown. {advice}"] if len(ids) > limit else [],
    }
