"""The user's word on an item of `review` or `told`. Each is one operation."""

import sqlite3
from dataclasses import replace

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.context.told import NUDGE, TONE, offer_id
from cortexd.evolution import service
from cortexd.guards import promotion as guard_promotion
from cortexd.memories import conventions, editing, graph, recall
from cortexd.palace import Palace
from cortexd.review import doubtful_memories, listing
from cortexd.review.items import settled_mark
from cortexd.store import dismissals, drawers, memories, patterns, told_log
from cortexd.store.store import ids_starting, only_id
from cortexd.sync import conflicts

_HINT = "`cortex review --all` and `cortex told` list the items."


def _item(palace: Palace, db: sqlite3.Connection, prefix: str) -> wire.ReviewItem | None:
    found = listing.starting_with(palace, db, prefix.strip().lower())
    return found[only_id(sorted(found), prefix, "item", _HINT)] if found else None


def accept(palace: Palace, prefix: str, text: str | None, *, everywhere: bool | None) -> wire.Changed:
    with palace.store.read() as db:
        item = _item(palace, db, prefix)
        is_a_pattern = bool(patterns.starting_with(db, prefix))
    is_worded = text is not None or everywhere is not None
    if item is None and is_a_pattern:
        raise CortexError("conflict", f"The pattern {prefix} does not wait for your word. {_HINT}")
    if item is None:
        return _confirm(palace, prefix, text, everywhere)
    if not is_a_pattern and item["kind"] in (
        ("said", "stored", "outdated", "fading") if is_worded else ("said", "stored")
    ):
        return _confirm(palace, item["id"], text, everywhere)
    if is_worded:
        way_out = "`cortex promote --text` words a rule for the instruction file."
        raise CortexError("invalid", f"Only a memory can be reworded here, or hold in all projects. {way_out}")
    return _accept(palace, item)


def _accept(palace: Palace, item: wire.ReviewItem) -> wire.Changed:
    match item["kind"]:
        case "guard":
            return guard_promotion.promote(palace, item["id"], None, None, dry_run=False)
        case "contradiction":
            older, newer = item["ids"][-2:]
            return graph.link(palace, newer, older, "supersedes", None)
        case "conflict":
            return conflicts.take_the_other(palace, item["id"])
        case "outdated":
            return editing.update(palace, item["id"], editing.MemoryEdit(), None, refresh_files=True)
        case "fading":
            return recall.set_pinned(palace, item["id"], pinned=True)
    with palace.store.operation("accept") as operation:
        dismissals.add(operation.db, settled_mark(item["kind"], item["id"]))
        operation.summary = f"Left {item['id']} as it is, and took it off the list"
    return operation.result(1)


def _confirm(palace: Palace, prefix: str, text: str | None, everywhere: bool | None) -> wire.Changed:
    with palace.store.operation("accept") as operation:
        db = operation.db
        stored = memories.by_id(db, prefix)
        if stored.head["kind"] == "diary":
            raise CortexError("invalid", f"{stored.id} is a diary entry, and no rule. {_HINT}")
        memory = replace(stored.memory, everywhere=stored.memory.everywhere if everywhere is None else everywhere)
        if text is not None:  # the new words stand for all of the old
            memory = replace(memory, sections={}, content="")
        memory = editing.confirm(db, stored, memory, text, palace.store.now())
        known = conventions.in_force(db, stored.head["wing"], palace.store.now())
        notices = conventions.reversal_notices(stored.id, memory.title, known)
        notices += conventions.rewording_notices(stored, memory)
        where = "all projects" if memory.everywhere else stored.head["wing"]
        operation.summary = f"Accepted {stored.id}, which agents are told in {where}"
    recall.make_searchable(palace, [stored.head["document"]])
    return {**operation.result(int(operation.recorded)), "notices": notices}


def _other_items(palace: Palace, db: sqlite3.Connection) -> dict[str, str]:
    """What can be dismissed and may be no drawer: by its id, what history calls it."""
    names = {one.id: "a fix" if one.kind == "fix" else one.id for one in told_log.read(palace.paths)}
    names |= {offer_id(pattern, fix.text): f"a fix for {pattern}" for pattern, fix in patterns.fixes(db)}
    names |= {one.id: f"another machine's edit of {one.ids[0]}" for one in conflicts.waiting(palace, db)}
    pairs = {item["id"]: item["ids"][-2:] for item in doubtful_memories.contradicting(db)}
    return names | {item_id: "the contradiction of {} and {}".format(*ids) for item_id, ids in pairs.items()}


def dismiss(palace: Palace, prefix: str) -> wire.Changed:
    with palace.store.read() as db:
        start = prefix.strip().lower()
        ids = set(ids_starting(db, "drawers", prefix))
        others = {} if start in ids or not start else _other_items(palace, db)
        if start not in ids:
            ids |= {item_id for item_id in others if item_id.startswith(start)}
            ids |= {name for name in (NUDGE, TONE) if name == start} | dismissals.among(db, [start])
        item_id = only_id(sorted(ids), prefix, "item", _HINT)
        if ids_starting(db, "guards", item_id):
            raise CortexError("conflict", f"{item_id} is a guard. `cortex guard remove {item_id}` turns it off.")
        if ids_starting(db, "drawers", item_id):
            key = drawers.by_id(db, item_id)["key"]
            item_id = drawers.owners(db, [key])[key]
        is_a_pattern, stored = patterns.find(db, item_id), memories.find(db, item_id)
    if is_a_pattern:
        return service.dismiss(palace, item_id)
    if stored and conventions.is_in_its_file(item_id, stored.memory.promoted_to):
        raise CortexError("conflict", f"{item_id} is a rule in a file. `cortex demote {item_id}` takes it out.")
    return stop(palace, item_id, others.get(item_id, item_id))


def stop(palace: Palace, item_id: str, name: str) -> wire.Changed:
    with palace.store.operation("dismiss") as operation:
        dismissals.add(operation.db, item_id)
        operation.summary = f"Dismissed {name}, which is no longer told or put up for review"
    if not operation.recorded:
        operation.summary = f"{item_id} was dismissed already"
    return operation.result(int(operation.recorded))
