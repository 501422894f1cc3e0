"""The weekly report: the list of `review`, and how the palace is doing. The same palace and day give the same bytes."""

import sqlite3
from collections.abc import Iterator
from datetime import datetime

from cortexd import wire
from cortexd.common import remote_paths
from cortexd.common.dates import iso
from cortexd.common.phrases import code_span, counted
from cortexd.dmn.job import EXAMPLES, JobOutcome, RunContext
from cortexd.evolution import review
from cortexd.palace import Palace
from cortexd.review import listing, patterns
from cortexd.review.items import day
from cortexd.store import drawers, links, reports
from cortexd.store.database import scalar

_SECTIONS: dict[wire.SectionName, tuple[wire.ReviewKind, ...]] = {
    "promotions": ("said", "stored", "fix", "guard"),
    "rules": ("failing_rule",),
    "contradictions": ("conflict", "contradiction"),
    "files": ("outdated",),
    "decay": ("fading",),
}
_MAX_RULES = 100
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
        sections = sections_of(listing.listed(palace, db, None, everything=False, limit=listing.SHOWN))
        judged = patterns.verdicts(review.review(db, None, settings.evolution, "promoted")["patterns"], now)
        working = [_as_reported(rule) for rule in judged if not rule["priority"]]
        sections["rules"]["items"] += working[:_MAX_RULES]
        sections["rules"]["total"] += len(working)
        problems = list(_problems(health))
        return {
            "format": reports.REPORT_FORMAT,
            "week": week,
            "date": day(now),
            "sections": [*sections.values(), {"name": "health", "total": len(problems), "items": problems}],
            "healthy": health["ok"],
            "growth": _growth(db),
            "previous_week": previous["week"] if previous else None,
            "previous_growth": previous["growth"] if previous else None,
        }


def sections_of(waiting: wire.ReviewList) -> dict[wire.SectionName, wire.ReportSection]:
    ranked = list(enumerate(waiting["results"], 1))
    return {
        name: {
            "name": name,
            "total": sum(waiting["counts"].get(kind, 0) for kind in kinds),
            "items": [
                {**_as_reported(one), "id": one["id"], "kind": one["kind"], "rank": rank}
                for rank, one in ranked
                if one["kind"] in kinds
            ],
        }
        for name, kinds in _SECTIONS.items()
    }


def _as_reported(one: wire.ReviewItem) -> wire.ReportItem:
    return wire.ReportItem(
        ids=one["ids"], wing=one["wing"], title=one["title"], evidence=one["evidence"], actions=one["actions"]
    )


def _problems(health: wire.Health) -> Iterator[wire.ReportItem]:
    for check in health["checks"]:
        if not check["ok"]:
            detail = code_span(" ".join(check["detail"].replace("`", "").split()))
            cure = wire.Action(label="Run", command=_CURES.get(check["name"], "cortex health --repair"))
            title = f"The check of the {check['name']} failed"
            yield wire.ReportItem(ids=[], wing=None, title=title, evidence=[detail], actions=[cure])


def _growth(db: sqlite3.Connection) -> wire.Growth:
    return {
        "drawers": drawers.count(db),
        "wings": len(drawers.wings(db)),
        "folded": scalar(db, "SELECT count(*) - count(DISTINCT fold) FROM folds"),
        "connections": links.count_connections(db),
        "stale": scalar(db, "SELECT count(*) FROM drawers WHERE stale"),
    }
