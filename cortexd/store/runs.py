"""The record of the DMN's runs. It holds counts and ids, and never memory text."""

import sqlite3

from cortexd import wire
from cortexd.common.dates import iso, iso_or_none
from cortexd.store.database import insert_rows, scalar

_KEPT = 1000


def begin(db: sqlite3.Connection, name: str, trigger: wire.Trigger, now: int) -> int:
    sql = "INSERT INTO runs (name, trigger, started_at) VALUES (?, ?, ?) RETURNING key"
    return int(scalar(db, sql, [name, trigger, now]))


def add_job(db: sqlite3.Connection, run: int, name: str, job: wire.JobRun, span: tuple[int, int]) -> None:
    row = {"run": run, "schedule": name, "job": job["job"], "started_at": span[0], "finished_at": span[1]}
    outcome = {"ok": job["ok"], "detail": job["summary"], "changed": job["changed"], "seconds": job["seconds"]}
    insert_rows(db, "job_runs", [row | outcome | {"operations": " ".join(job["operations"])}])


def finish(db: sqlite3.Connection, run: int, now: int) -> None:
    db.execute("UPDATE runs SET finished_at = ? WHERE key = ?", [now, run])


def last_start(db: sqlite3.Connection, name: str) -> int | None:
    """When the last finished run began. Last is by order and not by time, since clocks get set back."""
    sql = "SELECT started_at FROM runs WHERE name = ? AND finished_at NOT NULL ORDER BY key DESC"
    found: int | None = scalar(db, sql, [name])
    return found


def failures(db: sqlite3.Connection) -> dict[str, str]:
    """Why each job failed that has not succeeded since."""
    sql = "SELECT job, detail FROM job_runs WHERE key IN (SELECT max(key) FROM job_runs GROUP BY job) AND NOT ok"
    return dict(db.execute(sql))


def count(db: sqlite3.Connection) -> int:
    return int(scalar(db, "SELECT count(*) FROM runs"))


def newest(db: sqlite3.Connection, limit: int, offset: int) -> list[wire.Run]:
    found: list[wire.Run] = []
    for run in db.execute("SELECT * FROM runs ORDER BY key DESC LIMIT ? OFFSET ?", [limit, offset]).fetchall():
        jobs = [_job(row) for row in db.execute("SELECT * FROM job_runs WHERE run = ? ORDER BY key", [run["key"]])]
        found.append(
            {
                "name": run["name"],
                "trigger": run["trigger"],
                "started_at": iso(run["started_at"]),
                "finished_at": iso_or_none(run["finished_at"]),
                "ok": run["finished_at"] is not None and all(job["ok"] for job in jobs),
                "jobs": jobs,
            }
        )
    return found


def _job(row: sqlite3.Row) -> wire.JobRun:
    return {
        "job": row["job"],
        "ok": bool(row["ok"]),
        "summary": row["detail"],
        "changed": row["changed"],
        "operations": row["operations"].split(),
        "seconds": row["seconds"],
        "examples": [],
    }


def prune(db: sqlite3.Connection) -> None:
    """Drops old runs. The last finished run of each name stays, since it says what is due."""
    db.execute(
        """DELETE FROM runs WHERE key <= (SELECT max(key) FROM runs) - ?
           AND key NOT IN (SELECT max(key) FROM runs WHERE finished_at NOT NULL GROUP BY name)""",
        [_KEPT],
    )
    db.execute("DELETE FROM job_runs WHERE run NOT IN (SELECT key FROM runs)")
