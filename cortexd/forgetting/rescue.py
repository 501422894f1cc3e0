"""Takes over what only a damaged store still holds, before a purge deletes that store."""

import json
import os
import sqlite3
from collections.abc import Iterator

from cortexd.common.errors import CortexError
from cortexd.common.phrases import counted
from cortexd.forgetting.purge_targets import PurgeFinder
from cortexd.palace import Palace
from cortexd.store import drafts, drawers, purges
from cortexd.store.salvage import salvage
from cortexd.transfer import exporting, importer
from cortexd.transfer.records import BY_TYPE, Record

_SCHEMA_PAGE_BYTES = 4096
"""A file of at most this size holds no row."""


def rescue(palace: Palace, *, dry_run: bool) -> list[str]:
    """Imports what only the damaged stores hold, and returns notices. Hold the backups' lock."""
    notices = []
    for folder in drafts.set_aside(palace.paths):
        if records := _only_in(palace, folder):
            what = counted(len(records), "drawer")
            if not dry_run:
                importer.import_records(palace, records, f"the damaged store in {folder}", importer.ImportOptions())
            notices.append(f"{what} that only {folder} held {'would be' if dry_run else 'were'} salvaged first.")
    return notices


def _only_in(palace: Palace, folder: str) -> list[Record]:
    path = os.path.join(folder, os.path.basename(palace.paths.store))
    if not os.path.isfile(path) or os.path.getsize(path) <= _SCHEMA_PAGE_BYTES:
        return []
    with palace.store.read() as db:
        known = PurgeFinder(db, palace.backups, palace.backups.sorted_by_health()[0]).known()
    with drafts.draft(palace.paths) as draft:
        if not salvage(path, draft, palace.backups, purges.load(palace.paths.purged).matcher()):
            raise CortexError(
                "conflict",
                f"Nothing was purged. {folder} holds a damaged store that cannot be read. It may hold this text, and "
                "the only copy of other memories. Delete that folder, or move it away to keep it, and purge again.",
            )
        return list(_missing(draft, known))


def _missing(draft: sqlite3.Connection, known: set[tuple[str, str]]) -> Iterator[Record]:
    """The records that only the draft has, unless a file still holds them. A later edit comes as a new memory."""
    every, ids = drawers.Filters(stale=True), {item_id for item_id, _ in known}
    lost = {
        row["part_of"] or row["id"]
        for row in drawers.by_document(draft, every)
        if (row["id"], row["text"]) not in known and not (row["path"] and os.path.exists(row["path"]))
    }
    for fields in exporting.drawer_records(draft, every):
        if fields["id"] in lost:
            fields |= {"id": None} if fields["id"] in ids else {}
            yield BY_TYPE[str(fields["type"])].model_validate_json(json.dumps(fields))
