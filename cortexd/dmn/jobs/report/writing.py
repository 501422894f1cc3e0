"""Gathers the sections and writes the week's files. The same palace on the same day gives the same bytes."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime

from cortexd import wire
from cortexd.common import remote_paths
from cortexd.common.dates import iso
from cortexd.common.phrases import code_span, counted
from cortexd.dmn.job import EXAMPLES, JobOutcome, RunContext
from cortexd.dmn.jobs.report import doubtful_memories, rules
from cortexd.dmn.jobs.report.items import day, item
from cortexd.evolution import review
from cortexd.palace import Palace
from cortexd.store import drawers, links, reports
from cortexd.store.database import scalar

_MAX_ITEMS = 100
_CURES = {
    "jobs": "cortex dmn status",
    "sources": "cortex sources",
    "watcher": "cortex daemon restart",
    "disk": "cortex backup prune",
}


def work(run: RunContext) -> JobOutcome:
    palace, health = run.palace, run.health
    with palace.backups.lock:  # so that no purge comes between reading a text and writing it
        report = gather(palace, health)
        changed = run.dry_run or reports.save(palace.paths, report)
    items = [entry for section in report["sections"] for entry in section["items"]]
    total = counted(sum(section["total"] for section in report["sections"]), "item")
    summary = f"{run.verb('Wrote', 'write')} {reports.path_of(palace.paths, report['week'])}, with {total}"
    examples = [entry["title"] for entry in items[:EXAMPLES]] if run.dry_run else []
    unchanged = f"The report for {report['week']} is up to date"
    return JobOutcome(summary if changed else unchanged, int(changed), (), examples)


def gather(palace: Palace, health: wire.Health) -> wire.Report:
    palace.accesses.save()
    now, settings = palace.store.now(), palace.settings
    week = f"{datetime.fromisoformat(iso(now)):%G-W%V}"
    earlier = (other for other in reports.weeks(palace.paths) if other < week)
    previous = next(reports.readable(palace.paths, earlier), None)
    with palace.store.read() as db, remote_paths.paths_are(remote=palace.sharing.is_remote):
        patterns = review.review(db, None, settings.evolution)
        fading = () if "decay" in settings.dmn.skip else doubtful_memories.near_decay(db, now, settings.dmn.decay_days)
        return {
            "format": reports.REPORT_FORMAT,
            "week": week,
            "date": day(now),
            "sections": [
                _section("promotions", rules.promotions(patterns["ready"], settings.evolution.min_confidence)),
                _section("rules", rules.verdicts(patterns["patterns"], now)),
                _section("contradictions", doubtful_memories.contradicting(db)),
                _section("files", doubtful_memories.with_changed_files(db, now, palace.paths.data)),
                _section("decay", fading),
                _section("health", _problems(health)),
            ],
            "healthy": health["ok"],
            "growth": _growth(db),
            "previous_week": previous["week"] if previous else None,
            "previous_growth": previous["growth"] if previous else None,
        }


def _section(name: wire.SectionName, items: Iterable[wire.ReportItem]) -> wire.ReportSection:
    found = list(items)
    return {"name": name, "total": len(found), "items": found[:_MAX_ITEMS]}


def _problems(health: wire.Health) -> Iterator[wire.ReportItem]:
    for check in health["checks"]:
        if not check["ok"]:
            detail = code_span(" ".join(check["detail"].replace("`", "").split()))
            actions = {"Run": _CURES.get(check["name"], "cortex health --repair")}
            yield item([], None, f"The check of the {check['name']} failed", [detail], actions)


def _growth(db: sqlite3.Connection) -> wire.Growth:
    return {
        "drawers": drawers.count(db),
        "wings": len(drawers.wings(db)),
        "folded": scalar(db, "SELECT count(*) - count(DISTINCT fold) FROM folds"),
        "connections": links.count_connections(db),
        "stale": scalar(db, "SELECT count(*) FROM drawers WHERE stale"),
    }
