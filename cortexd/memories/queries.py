"""Showing, listing and searching typed memories."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from cortexd import wire
from cortexd.common.dates import iso, iso_or_none
from cortexd.memories import recall
from cortexd.mining import projects
from cortexd.palace import Palace
from cortexd.search.annotations import validity_of
from cortexd.search.fusion import freshness
from cortexd.search.request import SearchRequest
from cortexd.store import drawers, links, memories
from cortexd.store.database import IN_LIST, as_list
from cortexd.store.drawers import DECAYED, Filters


def describe(palace: Palace, db: sqlite3.Connection, found: Sequence[memories.StoredMemory]) -> list[wire.Memory]:
    now = palace.store.now()
    standing = validity_of(db, [stored.head for stored in found], now, palace.paths.data)
    return [_describe(palace, stored, standing[stored.head["key"]], now) for stored in found]


def _describe(palace: Palace, stored: memories.StoredMemory, standing: wire.Standing, now: int) -> wire.Memory:
    memory, drawer = stored.memory, drawers.to_wire(stored.head)
    counts, moments = zip(drawers.accesses_of(stored.passages), *map(palace.accesses.unsaved, stored.keys), strict=True)
    accessed_at = max(filter(None, moments), default=None)
    last_used = now if drawer["pinned"] else max(stored.head["timestamp"], accessed_at or 0)
    origin: wire.Origin | None = None
    if memory.speaker:
        origin = {"speaker": memory.speaker, "conversation": memory.conversation, "passage": memory.passage or ""}
    return {
        "id": stored.id,
        "kind": cast(wire.MemoryKind, drawer["kind"]),
        "title": memory.name,
        "titled": bool(memory.title),
        "content": memory.content,
        "sections": [{"label": label, "body": body} for label, body in memory.sections.items()],
        "rationale": memory.rationale,
        "category": memory.category,
        "wing": drawer["wing"],
        "room": drawer["room"],
        "tags": drawer["tags"],
        "timestamp": drawer["timestamp"],
        "updated_at": iso(stored.updated_at),
        "importance": drawer["importance"],
        "pinned": drawer["pinned"],
        "stale": drawer["stale"],
        "accesses": sum(counts),
        "accessed_at": iso_or_none(accessed_at),
        "freshness": round(float(freshness(np.array(last_used), now)), 4),
        "mentions": memory.mentions,
        "accepted": memory.accepted,
        "origin": origin,
        "metadata": dict(memory.metadata),
        "score": None,
        **standing,
    }


def show(palace: Palace, prefix: str, *, peek: bool) -> wire.MemoryDetail:
    """One memory with its links. Its freshness and staleness are as this access found them."""
    with palace.store.read() as db:
        stored = memories.by_id(db, prefix)
        [memory], neighbours = describe(palace, db, [stored]), links.neighbours(db, stored.id)
    if peek:
        return {**memory, "links": neighbours, "read_only": False, "notices": []}
    recall.open_drawer(palace, stored.head)
    memory["accesses"], memory["accessed_at"] = memory["accesses"] + 1, iso(palace.store.now())
    notices = ["It had decayed. This access has revived it."] if stored.head["stale"] == DECAYED else []
    return {**memory, "links": neighbours, "read_only": False, "notices": notices}


def add_memories(palace: Palace, hits: Sequence[wire.Hit]) -> None:
    """Gives each hit that is a passage of a memory that memory, whole."""
    condition, parameters = Filters(only_memories=True, stale=True).sql()
    sql = f"SELECT id, document FROM drawers WHERE id {IN_LIST} AND {condition}"
    with palace.store.read() as db:
        documents = dict(db.execute(sql, [as_list(hit["id"] for hit in hits), *parameters]).fetchall())
        found = {document: memories.load(db, document) for document in set(documents.values())}
        described = dict(zip(found, describe(palace, db, list(found.values())), strict=True))
    for hit in hits:
        if hit["id"] in documents:
            hit["memory"] = described[documents[hit["id"]]]


def _page(palace: Palace, db: sqlite3.Connection, filters: Filters, limit: int, offset: int) -> wire.Memories:
    documents = memories.matching(db, filters)
    results = describe(palace, db, [memories.load(db, key) for key in documents[offset : offset + limit]])
    return {"results": results, "total": len(documents), "notices": []}


def listing(palace: Palace, filters: Filters, limit: int, offset: int) -> wire.Memories:
    """The memories that pass the filters, newest first."""
    with palace.store.read() as db:
        result = _page(palace, db, replace(filters, only_memories=True), limit, offset)
    if not result["total"]:
        result["notices"] = recall.no_results_notices(palace, filters)
    return result


def of_project(palace: Palace, filters: Filters, folder: str | None, limit: int, *, all_wings: bool) -> wire.Memories:
    """The memories of the wing in `filters`, or else of the caller's project."""
    everywhere = replace(filters, wing=None, only_memories=True)
    with palace.store.read() as db:
        wing = None if all_wings else projects.wing_for(db, filters.wing, folder, claim=False)
        result = _page(palace, db, replace(everywhere, wing=wing), limit, 0)
        if not result["total"] and memories.matching(db, everywhere):
            result["notices"].append(f"The wing {wing} has none. Other wings do; add --all-wings.")
    return result


def conventions(palace: Palace, filters: Filters, folder: str | None, *, all_wings: bool) -> wire.Memories:
    """The conventions in force, the most often stated first."""
    result = of_project(palace, replace(filters, kind="convention"), folder, 2**31, all_wings=all_wings)
    current = [memory for memory in result["results"] if not memory["superseded_by"]]
    current.sort(key=lambda memory: (not memory["accepted"], -memory["mentions"]))
    return {**result, "results": current, "total": len(current)}


def query(palace: Palace, text: str, filters: Filters, limit: int) -> wire.Memories:
    """Searches memories, and gives each once with the score of its best passage."""
    request = SearchRequest(text, replace(filters, only_memories=True), limit, fold=False)
    while True:
        result, keys = palace.searcher.search(request)
        with palace.store.read() as db:
            sql = f"SELECT key, document FROM drawers WHERE key {IN_LIST}"
            documents = dict(db.execute(sql, [as_list(keys)]).fetchall())
            best: dict[int, tuple[int, float]] = {}
            for key, hit in zip(keys, result["results"], strict=True):
                if key in documents and len(best) < limit:
                    best.setdefault(documents[key], (key, hit["score"]))
            if len(best) == limit or len(keys) < request.limit:
                results = describe(palace, db, [memories.load(db, document) for document in best])
                break
        request = replace(request, limit=4 * request.limit)  # one long memory has taken many places
    for memory, (_, score) in zip(results, best.values(), strict=True):
        memory["score"] = score
    palace.accesses.record([key for key, _ in best.values()][: recall.ACCESSED_PLACES])
    notices = result["notices"] + ([] if results else recall.no_results_notices(palace, filters))
    return {"results": results, "total": len(results), "notices": notices}
