"""Adding, finding and pinning memories."""

import secrets
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from cortexd import wire
from cortexd.common.dates import iso_or_none
from cortexd.common.errors import CortexError, nearest
from cortexd.common.masking import MASK
from cortexd.common.masking.private import unclosed_notice
from cortexd.common.phrases import counted
from cortexd.formats.readers import NOTE
from cortexd.mining import named_files, projects
from cortexd.palace import Palace
from cortexd.search.annotations import relations, validity_of
from cortexd.search.request import SearchRequest
from cortexd.store import drawer_writes, drawers, fades
from cortexd.store.database import IN_LIST, as_list, column, scalar
from cortexd.store.documents import DocumentInfo, save_passages
from cortexd.text.passages import to_passages

ACCESSED_PLACES = 3
_EMBEDDED_BEFORE_RETURN = 8


def add(
    palace: Palace,
    text: str,
    *,
    folder: str | None,
    wing: str | None,
    room: str | None,
    tags: Sequence[str],
    importance: float | None,
) -> wire.Added:
    passages = to_passages(text, NOTE, keep_noise=True)
    if not passages:
        advice = "Give some to remember."
        raise CortexError("invalid", f"Nothing was stored: the text is empty, or all of it is private. {advice}")
    named = files_named(palace, text="\n".join(passage.text for passage in passages), folder=folder)
    with palace.store.operation("add") as operation:
        db, now = operation.db, palace.store.now()
        filing = DocumentInfo(
            id_seed=secrets.token_hex(),
            wing=projects.wing_for(db, wing, folder, claim=True),
            room=room or projects.GENERAL,
            layer="recall",
            kind=NOTE.kind,
            modified=now,
            now=now,
            tags=tags,
            importance=None if importance is None else round(importance, 3),
        )
        document = scalar(db, "INSERT INTO documents DEFAULT VALUES RETURNING key")
        ids, _ = save_passages(db, document, passages, filing)
        named_files.save(db, document, named)
        operation.summary = f"Added {ids[0]} to the wing {filing.wing}"
    make_searchable(palace, [document])
    notices = masking_notices(text, "".join(passage.text for passage in passages))
    return wire.Added(id=ids[0], ids=ids, wing=filing.wing, room=filing.room, operation=operation.id, notices=notices)


def files_named(palace: Palace, text: str, folder: str | None) -> list[named_files.NamedFileRow]:
    with palace.store.read() as db:
        return named_files.NamedFileFinder(folder, palace.paths.data).in_text(db, text)


def make_searchable(palace: Palace, documents: Sequence[int]) -> None:
    """Embeds the first passages of these documents ahead of bulk work. The rest follows in the background."""
    with palace.store.read() as db:
        sql = f"SELECT key FROM drawers WHERE document {IN_LIST} ORDER BY position LIMIT {_EMBEDDED_BEFORE_RETURN}"
        keys = column(db, sql, [as_list(documents)])
    palace.indexer.index_now(keys)


def masking_notices(given: str, stored: str) -> list[str]:
    masked, unclosed = stored.count(MASK) - given.count(MASK), unclosed_notice(given)
    return [f"Masked {counted(masked, 'secret')}."] * (masked > 0) + [f"{unclosed}."] * bool(unclosed)


def search(palace: Palace, request: SearchRequest) -> wire.SearchResult:
    result, keys = palace.searcher.search(request)
    record_hits(palace, keys[:ACCESSED_PLACES], result["results"][:ACCESSED_PLACES])
    if not keys:
        result["notices"] += no_results_notices(palace, request.filters)
    return result


def record_hits(palace: Palace, keys: Sequence[int], hits: Sequence[wire.Hit]) -> None:
    palace.accesses.record(keys)
    if any(hit["stale"] or hit["faded"] for hit in hits):
        _revive(palace, keys)


def no_results_notices(palace: Palace, filters: drawers.Filters, others: Sequence[Palace] = ()) -> list[str]:
    wings: list[str] = []
    for searched in (palace, *others):
        with searched.store.read() as db:
            wings += [wing["name"] for wing in drawers.wings(db)]
    if not wings:
        return ["The palace is empty. Fill it with `cortex watch DIR` or `cortex add TEXT`."]
    if filters.wing is not None and filters.wing not in wings:
        return [f"There is no wing {filters.wing!r}. The nearest is {nearest(filters.wing, wings)!r}."]
    return []


def get(palace: Palace, drawer_id: str, around: int) -> wire.DrawerDetail:
    with palace.store.read() as db:
        row = drawers.by_id(db, drawer_id)
        before, after = drawers.around(db, row, around)
        standing = validity_of(db, [row], palace.store.now(), palace.paths.data)[row["key"]]
        related = relations(db, {row["key"]: row}, None)[row["key"]]
    open_drawer(palace, row)
    unsaved, last_access = palace.accesses.unsaved(row["key"])
    drawer, accesses, at = drawers.to_wire(row), row["accesses"] + unsaved, iso_or_none(last_access)
    more = {"accesses": accesses, "accessed_at": at, "before": before, "after": after, "read_only": False}
    return cast(wire.DrawerDetail, {**drawer, **standing, **related, **more})


def open_drawer(palace: Palace, row: sqlite3.Row) -> None:
    """Records an access that names its drawer, and revives the drawer if it had decayed."""
    palace.accesses.record([row["key"]])
    with palace.store.read() as db:
        is_faded = bool(fades.among(db, [row["key"]]))
    if is_faded or row["stale"] == drawers.DECAYED:
        _revive(palace, [row["key"]])


def _revive(palace: Palace, keys: Sequence[int]) -> None:
    """Undoes the decay of these drawers. A text that was added by hand comes back whole."""
    with suppress(CortexError), palace.store.write() as db:  # reads go on when the disk is full
        meant = [row["key"] for row in drawers.with_whole_texts(db, keys)]
        drawer_writes.set_decayed(db, meant, decayed=False)
        db.execute(f"DELETE FROM fades WHERE key {IN_LIST}", [as_list(meant)])


def keys_meant_by(db: sqlite3.Connection, row: sqlite3.Row) -> list[int]:
    """The drawers that an id stands for: all of a note for its first id, and all of a record for any."""
    if row["part_of"] or (row["path"] is None and row["position"] == 0):
        return column(db, "SELECT key FROM drawers WHERE document = ?", [row["document"]])
    return [row["key"]]


def set_pinned(palace: Palace, drawer_id: str, *, pinned: bool) -> wire.Changed:
    verb = "pin" if pinned else "unpin"
    with palace.store.operation(verb) as operation:
        row = drawers.by_id(operation.db, drawer_id)
        count = drawer_writes.set_pinned(operation.db, keys_meant_by(operation.db, row), pinned=pinned)
        operation.summary = f"{verb.title()}ned {row['id']}" if count else f"{row['id']} was already {verb}ned"
    return operation.result(count)
