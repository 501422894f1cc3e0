"""Finds the memories whose links may have changed, and writes their links."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.phrases import counted, excerpt
from cortexd.dmn.job import EXAMPLE_CHARS, EXAMPLES, JobOutcome, RunContext
from cortexd.dmn.jobs.connections import conversations
from cortexd.dmn.jobs.connections.entities import Entities
from cortexd.dmn.jobs.connections.manuals import Manuals
from cortexd.index import queue
from cortexd.index.session import IndexSession
from cortexd.store import drawers, examined, memories
from cortexd.store.database import IN_LIST, as_list, column, scalar

_PER_OPERATION = 10_000
"""Drawers for each operation, so that a first night which is cut short keeps most of its work."""
_MAX_LINKS = 5
_KNOWLEDGE = "SELECT key FROM drawers WHERE layer = 'knowledge'"
_IS_MEMORY = "+layer = 'recall' AND kind NOT IN ('code', 'fact', 'commit') AND speaker IS NOT 'tool'"

_Links = dict[tuple[wire.LinkType, str], float]
"""The strength of each link, by its type and target."""


@dataclass
class _LinkChanges:
    added: list[tuple[str, str]] = field(default_factory=list)
    removed: int = 0
    operations: list[str] = field(default_factory=list)


def work(run: RunContext) -> JobOutcome:
    store, changes = run.palace.store, _LinkChanges()
    _link_conversations(run, changes)
    with store.read() as db:
        has_manuals = scalar(db, _KNOWLEDGE)
    if has_manuals:
        _await_vectors(run)
    with store.read() as db:
        waiting = set(examined.waiting(db, examined.ExaminedBy.CONNECTIONS))
        knowledge = set(column(db, _KNOWLEDGE))
        later = waiting.intersection(column(db, queue.PENDING) if knowledge else ())
        entities = Entities(db, store.now())
    manuals, done = Manuals(run, knowledge), 0
    due = _due(run, waiting - later, manuals, entities)
    for batch in _in_batches(run, due):
        wanted: dict[str, _Links] = {}
        seen: dict[int, tuple[str, str]] = {}
        for page in examined.pages(store, batch):
            run.step("connecting", done, len(due))
            _propose(run, page, manuals, entities, wanted)
            seen |= {row["key"]: (row["id"], row["wing"]) for row in page}
            done += len(page)
        _save(run, wanted, seen, changes)
    summary = f"{run.verb('Made', 'make')} {counted(len(changes.added), 'link')}"
    summary += f", in place of {changes.removed:,}" * bool(changes.removed)
    summary += f"; {counted(len(later), 'drawer')} cannot be linked until embedded" * bool(later)
    return JobOutcome(summary, len(changes.added) + changes.removed, changes.operations, list(_examples(run, changes)))


def _link_conversations(run: RunContext, changes: _LinkChanges) -> None:
    store = run.palace.store
    with store.read() as db:
        due = conversations.due(db)
    wanted, commits = conversations.wanted_links(run, due.conversations)
    if run.dry_run:
        with store.read() as db:
            added, removed = conversations.changes(db, wanted, due.conversations, commits)
    else:
        with store.operation("connect") as operation:
            db = operation.db
            added, removed = conversations.changes(db, wanted, due.conversations, commits)
            db.execute(f"DELETE FROM links WHERE key {IN_LIST}", [as_list(removed)])
            sql = """INSERT OR IGNORE INTO links (from_id, type, to_id, strength, conversation, created_at)
                     VALUES (?, ?, ?, ?, ?, ?)"""
            db.executemany(sql, ((*link, store.now()) for link in added))
            conversations.mark_done(db, due)
            operation.summary = f"Made {counted(len(added), 'link')} between conversations and what came of them"
        changes.operations += [operation.id] * operation.recorded
    changes.added += ((link.from_id, link.to_id) for link in added)
    changes.removed += len(removed)


def _await_vectors(run: RunContext) -> None:
    indexer = run.palace.indexer
    indexer.await_start()
    while (left := indexer.pending()) and indexer.is_running() and not indexer.is_stuck():
        run.step(f"waiting for {counted(left, 'vector')}")
        indexer.await_progress(0.5)


@contextmanager
def _session(run: RunContext) -> Iterator[IndexSession]:
    with run.palace.indexer.session() as session:
        if session:
            yield session
            return
    raise CortexError("unavailable", f"{run.palace.indexer.why_not_ready()} The next run goes on from here.")


def _due(run: RunContext, new: set[int], manuals: Manuals, entities: Entities) -> set[int]:
    """The new memories, and the old ones that a new passage or entity bears on."""
    store, knowledge, woken = run.palace.store, manuals.passages, set[int]()
    with store.read() as db:
        woken.update(mention for key in new for mention in entities.mentions(db, key))
        sql = f"SELECT key FROM drawers INDEXED BY drawers_by_layer WHERE layer = 'recall' AND {_IS_MEMORY}"
        old = set(column(db, sql)) - new if new & knowledge else set()
    passages = sorted(new & knowledge)
    if len(passages) >= len(old):
        woken |= old
    else:
        for page in examined.pages(store, passages):
            run.step("connecting")
            with _session(run) as session:
                woken.update(manuals.woken(session, page, old))
    with store.read() as db:
        sql = f"SELECT key FROM drawers WHERE key {IN_LIST} AND {_IS_MEMORY}"
        due = set(column(db, sql, [as_list(woken | new)])) if knowledge or entities else set()
    if not run.dry_run and new:
        with store.write() as db:
            examined.mark(db, examined.ExaminedBy.CONNECTIONS, new - due)
            examined.unmark(db, examined.ExaminedBy.CONNECTIONS, due - new)
    return due


def _in_batches(run: RunContext, due: set[int]) -> Iterator[list[int]]:
    """The due drawers in batches. A note has its links as a whole, so all of its passages go together."""
    with run.palace.store.read() as db:
        rows = drawers.with_whole_texts(db, due)
    batch: list[int] = []
    for _, passages in groupby(rows, key=lambda row: row[0]):
        batch += (key for _, key in passages)
        if len(batch) >= _PER_OPERATION:
            yield batch
            batch = []
    if batch:
        yield batch


def _propose(
    run: RunContext, page: list[sqlite3.Row], manuals: Manuals, entities: Entities, wanted: dict[str, _Links]
) -> None:
    found: list[tuple[wire.LinkType, tuple[sqlite3.Row, str, float]]] = []
    if manuals.passages:
        with _session(run) as session:
            found += (("relates_to", one) for one in manuals.concerned(session, page))
    with run.palace.store.read() as db:
        owners = drawers.owners(db, (row["key"] for row in page))
        found += (("about", one) for one in (entities.concerned(db, run.paced(page)) if entities else ()))
    for owner in owners.values():
        wanted.setdefault(owner, {})
    for link_type, (memory, target, strength) in found:
        if owner := owners.get(memory["key"], ""):
            wanted[owner][link_type, target] = max(round(strength, 3), wanted[owner].get((link_type, target), 0))


def _save(run: RunContext, wanted: dict[str, _Links], seen: dict[int, tuple[str, str]], changes: _LinkChanges) -> None:
    store = run.palace.store
    if run.dry_run:
        with store.read() as db:
            added, removed = _changes(db, wanted)
    else:
        with store.operation("connect") as operation:
            db = operation.db
            added, removed = _changes(db, wanted)
            db.execute(f"DELETE FROM links WHERE key {IN_LIST}", [as_list(removed)])
            sql = "INSERT INTO links (from_id, type, to_id, strength, created_at) VALUES (?, ?, ?, ?, ?)"
            db.executemany(sql, ((*link, store.now()) for link in added))
            examined.mark(db, examined.ExaminedBy.CONNECTIONS, examined.unchanged(db, seen))
            operation.summary = f"Made {counted(len(added), 'link')} from memories to what they concern"
        changes.operations += [operation.id] * operation.recorded
    changes.added += ((origin, target) for origin, _, target, _ in added)
    changes.removed += len(removed)


def _changes(db: sqlite3.Connection, wanted: dict[str, _Links]) -> tuple[list[tuple[str, str, str, float]], list[int]]:
    """The links to add, and the keys of those to remove. What a person linked or unlinked stays so."""
    ids = [as_list(wanted)]
    decided = {tuple(ends) for ends in db.execute(f"SELECT from_id, to_id FROM unlinked WHERE from_id {IN_LIST}", ids)}
    made: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for row in db.execute(f"SELECT * FROM links WHERE from_id {IN_LIST} OR to_id {IN_LIST}", ids * 2):
        if row["strength"] is None:
            decided |= {(row["from_id"], row["to_id"]), (row["to_id"], row["from_id"])}
        elif not row["conversation"]:
            made[row["from_id"]][row["type"], row["to_id"]] = row["key"]
    added: list[tuple[str, str, str, float]] = []
    removed: list[int] = []
    for origin, links in wanted.items():
        strongest = sorted(links, key=lambda link: -links[link])[:_MAX_LINKS]
        chosen = [link for link in strongest if (origin, link[1]) not in decided]
        added += [(origin, *link, links[link]) for link in chosen if link not in made[origin]]
        removed += [key for link, key in made[origin].items() if link not in chosen]
    return added, removed


def _examples(run: RunContext, changes: _LinkChanges) -> Iterator[str]:
    with run.palace.store.read() as db:
        for ends in changes.added[:EXAMPLES]:
            nodes = memories.nodes(db, ends)
            yield " → ".join(excerpt(nodes[end]["title"], EXAMPLE_CHARS) for end in ends if end in nodes)
