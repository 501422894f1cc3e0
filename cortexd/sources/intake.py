"""Mining on request: scan, wait for the vectors, and report."""

import sqlite3
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import NamedTuple

from cortexd import wire
from cortexd.common import commit_paths
from cortexd.common.paths import is_within, printable
from cortexd.common.phrases import counted, first_few
from cortexd.common.progress import Caller
from cortexd.forgetting import purging
from cortexd.history import backup_service
from cortexd.mining.save import MANUAL_PAGES, ScanCounts
from cortexd.palace import Palace, await_vectors, keyword_only_notice
from cortexd.sources import registry, relocation
from cortexd.store import drawers, links, sources
from cortexd.store.database import IN_LIST, as_list, column, scalar, under
from cortexd.store.store import set_meta

_MAX_IGNORED_LISTED = 1000
_EXAMPLES = 5


class MineOptions(NamedTuple):
    wing: str | None = None
    layer: wire.SourceLayer | None = None
    include_forgotten: bool = False


_DEFAULTS = MineOptions()


@dataclass(frozen=True)
class _MineTarget:
    source: sources.SourceRow
    path: str


def mine(
    palace: Palace,
    caller: Caller,
    paths: Sequence[str],
    options: MineOptions = _DEFAULTS,
    *,
    watch: bool,
    wait: bool = True,
    vectors: bool = True,
) -> wire.MineResult:
    for path in paths:
        registry.check_minable(palace, path)
        relocation.follow_a_move(palace, path)
    if any(_holds_files_of(palace, path) for path in paths):  # a first mine only adds, and `undo` takes it back
        backup_service.before_bulk_work(palace, "mine")
    targets = {}
    for path in paths:
        if options.include_forgotten:
            purging.lift(palace, path)
        source = registry.source_for(palace, path, options.wing, options.layer, watch=watch)
        source = registry.register(palace, source, path, include_forgotten=options.include_forgotten)
        targets[path] = _MineTarget(source, path)
    with palace.store.read() as db:
        for inner in sources.active(db):
            if any(is_within(inner.path, path) for path in paths):
                targets.setdefault(inner.path, _MineTarget(inner, inner.path))
    palace.on_sources_changed(not wait)
    if wait:
        return _run(palace, caller, list(targets.values()), full=False, vectors=vectors)
    result = _report(palace, list(targets.values()), ScanCounts(), embedded=0)
    result["pending"] = max(result["pending"], 1)
    result["notices"].append("Mining goes on in the background. `cortex status` shows how far it is.")
    return result


def _holds_files_of(palace: Palace, path: str) -> bool:
    condition, bounds = under("path", path)
    with palace.store.read() as db:
        return bool(scalar(db, f"SELECT 1 FROM documents WHERE {condition}", bounds))


def remine(
    palace: Palace, caller: Caller, *, wing: str | None = None, full: bool = False, is_nightly: bool = False
) -> wire.MineResult:
    with palace.store.read() as db:
        chosen = sources.followed(sources.active(db)) if is_nightly else sources.active(db)
        if wing is not None:
            sql = "SELECT DISTINCT source FROM drawers JOIN documents ON documents.key = document WHERE wing = ?"
            feeding = column(db, sql, [wing])
            chosen = [source for source in chosen if source.key in feeding or source.wing == wing]
            if not chosen:
                drawers.check_wing(db, wing)
    if not is_nightly:  # which has just made its own
        backup_service.before_bulk_work(palace, "remine")
    result = _run(palace, caller, [_MineTarget(source, source.path) for source in chosen], full=full)
    with palace.store.write() as db:
        set_meta(db, "last_remine", str(palace.store.now()))
    return result


def preview(palace: Palace, path: str, options: MineOptions) -> wire.MineResult:
    registry.check_minable(palace, path)
    counts = ScanCounts()
    result = _report(palace, [], counts, embedded=0)
    source = registry.source_for(palace, path, options.wing, options.layer, watch=False)
    for reading, wings in palace.miner.preview(source, path, counts):
        result["drawers"] += len(wings)
        result["wings"] = sorted({*result["wings"], *wings})
        if reading.is_last and reading.skip_reason:
            result["skipped"].append({"path": printable(reading.path), "reason": reading.skip_reason})
        else:
            result["files"] += reading.is_last
    result["ignored"] = _ignored(counts)
    result["notices"].append("This was a dry run: nothing was stored.")
    return result


def _run(
    palace: Palace, caller: Caller, targets: list[_MineTarget], *, full: bool, vectors: bool = True
) -> wire.MineResult:
    indexer = palace.indexer
    keys = {target.source.key for target in targets}
    embedded_before = sum(indexer.embedded[key] for key in keys)
    counts = ScanCounts()
    with indexer.urgent() if caller.is_waiting() else nullcontext():
        for target in targets:
            part = None if target.path == target.source.path else [target.path]
            palace.miner.sync(target.source, counts, part, full=full, progress=caller.progress)
        if vectors:
            await_vectors(palace, caller, keys)
    result = _report(palace, targets, counts, sum(indexer.embedded[key] for key in keys) - embedded_before)
    with palace.store.read() as db:
        found = _found(db, keys, palace.store.now()) if counts.added else None
    return {**result, "found": found} if found and found["conversations"] + found["rules"] + found["fixes"] else result


def _found(db: sqlite3.Connection, source_keys: set[int], now: int) -> wire.Found:
    theirs = f"JOIN documents ON documents.key = document WHERE source {IN_LIST}"
    sql = f"""SELECT id, kind, title FROM (SELECT id, kind, title, document, mentions, stale FROM memories
              CROSS JOIN drawers USING (document) WHERE id = drawer) {theirs} AND NOT stale ORDER BY mentions DESC"""
    rows = db.execute(sql, [as_list(source_keys)]).fetchall()
    superseded = links.successors(db, (row["id"] for row in rows), now)
    rules = [row["title"] for row in rows if row["kind"] in ("convention", "decision") and row["id"] not in superseded]
    return {
        "conversations": sum(row["kind"] == "diary" for row in rows),
        "rules": len(rules),
        "candidates": sum(row["kind"] == "memory" for row in rows),
        "fixes": scalar(db, f"SELECT count(*) FROM fixes {theirs}", [as_list(source_keys)]),
        "examples": rules[:_EXAMPLES],
    }


def _ignored(counts: ScanCounts) -> list[wire.Skipped]:
    listed = sorted(counts.ignored.items())[:_MAX_IGNORED_LISTED]
    return [{"path": printable(path), "reason": reason} for path, reason in listed]


def _report(palace: Palace, targets: list[_MineTarget], counts: ScanCounts, embedded: int) -> wire.MineResult:
    documents: dict[int, sqlite3.Row] = {}
    forgotten: set[int] = set()
    with palace.store.read() as db:
        for target in targets:
            condition, bounds = under("path", target.path)
            sql = f"SELECT key, path, skip_reason FROM documents WHERE {condition}"
            documents |= {row["key"]: row for row in db.execute(sql, bounds)}
            forgotten.update(column(db, f"SELECT key FROM tombstones WHERE {condition}", bounds))
        theirs = f"FROM drawers WHERE document {IN_LIST}"
        drawer_count = scalar(db, f"SELECT count(*) {theirs}", [as_list(documents)])
        commits = scalar(db, f"SELECT count(DISTINCT document) {theirs} AND +kind = 'commit'", [as_list(documents)])
        wings = column(db, f"SELECT DISTINCT wing {theirs} ORDER BY wing", [as_list(documents)])
    skipped = sorted((row["path"], row["skip_reason"]) for row in documents.values() if row["skip_reason"])
    pending = palace.indexer.pending([target.source.key for target in targets])

    notices = [missing_notice(path) for path in counts.missing]
    notices += [f"{project} is paused and was not read. Run `cortex resume`." for project in sorted(counts.paused)]
    notices += [f"The commits of {path} were not read: {why}." for path, why in counts.unread_histories.items()]
    if forgotten:
        count = counted(len(forgotten), "forgotten passage")
        notices.append(f"Left out {count}. `cortex mine PATH --include-forgotten` brings them back.")
    if counts.repeated:
        notices.append(
            f"Left out {counted(counts.repeated, 'passage')} of conversation, stored from another file or forgotten."
        )
    if counts.learned:
        notices.append(f"Learned a fix for {counted(counts.learned, 'error')}. `cortex evolve-review` lists them.")
    if counts.manuals:
        advice = "If that is a manual, mine it with `--layer knowledge`, so that it does not crowd out your notes."
        notices.append(f"{first_few(counts.manuals)}: over {MANUAL_PAGES} pages. {advice}")
    if len(counts.ignored) > _MAX_IGNORED_LISTED:
        notices.append(f"Only {_MAX_IGNORED_LISTED} of {len(counts.ignored)} ignored paths are listed.")
    if pending and palace.indexer.is_stuck():
        notices.append(keyword_only_notice(palace))
    return {
        "files": sum(not commit_paths.hash_in(row["path"]) for row in documents.values()) - len(skipped),
        "commits": commits,
        "drawers": drawer_count,
        "embedded": embedded,
        "changed": counts.changed,
        "added": counts.added,
        "removed": counts.removed,
        "forgotten": len(forgotten),
        "skipped": [{"path": path, "reason": reason} for path, reason in skipped],
        "ignored": _ignored(counts),
        "wings": wings,
        "pending": pending,
        "notices": notices,
    }


def missing_notice(path: str) -> str:
    return (
        f"The source {path} is missing, unreadable or empty. Its drawers are kept until it returns; "
        "`cortex unwatch PATH --forget` drops them."
    )
