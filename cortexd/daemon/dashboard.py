"""Gathers the figures of `status` and `sources`."""

import os
import sqlite3
from contextlib import suppress

from cortexd import wire
from cortexd.common.dates import iso, iso_or_none
from cortexd.common.errors import CortexError
from cortexd.daemon.services import Services
from cortexd.dmn.schedules import states
from cortexd.evolution import review
from cortexd.guards import service as guards
from cortexd.identity import loaded_files
from cortexd.mining import pauses, presence, projects
from cortexd.palace import keyword_only_notice
from cortexd.sources.intake import missing_notice
from cortexd.store import drawers, facts, sources
from cortexd.store.store import get_meta
from cortexd.upgrade import notice, outdated_setup


def status(services: Services, folder: str | None) -> wire.Status:
    palace = services.palace
    # In the order that work flows, so that nothing slips between two counts.
    pending_files = services.hooks.pending() + services.watcher.pending() + palace.miner.pending()
    with palace.store.read() as db:
        pending_passages = palace.indexer.pending()
        wings = drawers.wings(db)
        fact_counts = facts.counts(db, palace.store.now())
        pattern_counts, last_evolve = review.counts(db, palace.settings.evolution), review.last_seen(db)
        listed = list_sources(services)
        paused = pauses.current(db)
        last_remine = get_meta(db, "last_remine")
    index = palace.indexer.status()
    notices = [missing_notice(s["path"]) for s in listed if s["watched"] and s["state"] == "missing"]
    if index["state"] == "fetching" or palace.indexer.is_stuck():
        notices.append(keyword_only_notice(palace))
    damage = palace.store.damage and palace.store.damaged(palace.store.damage).message
    try:
        backups = palace.backups.ids()
    except CortexError as error:
        backups = []
        notices.append(f"No backup can be made or restored. {error.as_a_notice}")
    notices += filter(None, [damage, services.config_problem, services.watcher.problem])
    notices += notice.take(palace.paths) + outdated_setup.notices(palace.paths)
    return {
        **services.identity,
        "started_at": iso(palace.opened_at),
        "drawers": sum(wing["drawers"] for wing in wings),
        "facts": fact_counts,
        "patterns": pattern_counts,
        "guards": guards.counts(palace),
        "last_evolve": last_evolve,
        "identity": loaded_files.describe(
            loaded_files.find(palace.paths, folder), palace.settings.identity.budget_lines
        ),
        "pending": pending_files + pending_passages,
        "pending_files": pending_files,
        "pending_passages": pending_passages,
        "wings": wings,
        "sources": listed,
        "paused": paused,
        "storage_bytes": _size_of(palace.paths.data),
        "last_remine": last_remine and iso(int(last_remine)),
        "backups": len(backups),
        "last_backup": backups[0] if backups else None,
        "index": index,
        "dmn": [standing.to_wire() for standing in states(palace)],
        "notices": notices,
    }


def _size_of(folder: str) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def list_sources(services: Services) -> list[wire.Source]:
    with services.palace.store.read() as db:
        paused = pauses.current(db)
        return [_describe(db, source, paused, services) for source in sources.active(db)]


def _describe(db: sqlite3.Connection, source: sources.SourceRow, paused: list[str], services: Services) -> wire.Source:
    sql = "SELECT count(path), count(skip_reason) FROM documents WHERE source = ? AND history IS NULL"
    files, skipped = db.execute(sql, [source.key]).fetchone()
    sql = "SELECT wing, count(*) FROM documents JOIN drawers ON document = documents.key WHERE source = ? GROUP BY 1"
    by_wing = dict(db.execute(sql, [source.key]).fetchall())
    state: wire.SourceState = services.watcher.state_of(source)
    if presence.is_unreachable(source):
        state = "missing"
    elif paused and pauses.cover(db, paused, source.path, projects.project_of(presence.anchor(source))):
        state = "paused"
    return {
        "path": source.path,
        "watched": source.mode == "watched",
        "state": state,
        "wings": list(by_wing),
        "layer": source.layer,
        "files": files - skipped,
        "drawers": sum(by_wing.values()),
        "skipped": skipped,
        "scanned_at": iso_or_none(source.scanned_at),
    }
