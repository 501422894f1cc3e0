"""Health and the DMN, for all palaces that a user manages. Of another's private one, only a failure is told."""

from typing import Any

from cortexd import wire
from cortexd.daemon.team.palaces import TeamPalace
from cortexd.daemon.team.request import TeamRequest
from cortexd.store.runs import failures as failed_jobs


def _own_first(request: TeamRequest) -> list[TeamPalace]:
    return [*dict.fromkeys([request.view.own, *request.view.managed])]


def health(request: TeamRequest) -> wire.Health:
    view = request.view
    if request.params["repair"]:
        view.check_admin("repair a palace")
    whole: wire.Health = request.on(view.own)
    others = _own_first(request)[1:]
    for space in others:
        result, is_readable = request.on(space), space in view.readable
        advice = f"Try `cortex health --repair`, or roll back to one of the backups {space.key}/ID."
        for check in result["checks"]:
            if not check["ok"] or (is_readable and check.get("files")):
                anonymized: wire.Check = {"name": check["name"], "ok": False, "detail": f"Failed. {advice}"}
                told: wire.Check = check if is_readable else anonymized
                whole["checks"].append({**told, "detail": f"{space.key}: {told['detail']}"})
        for name in ("repaired", "notices"):
            lines = result[name] if is_readable or not result[name] else ["Its own `cortex health` says how it is."]
            whole[name] += [f"{space.key}: {line}" for line in lines]
        whole["ok"] &= result["ok"]
    if problem := view.user.is_admin and request.team.problem():
        whole["checks"].append({"name": "team", "ok": False, "detail": problem})
        whole["ok"] = False
    elif others:
        detail = f"{len(others) + 1:,} palaces checked; the rows above are of yours, unless they name another"
        whole["checks"].append({"name": "team", "ok": True, "detail": detail})
    return whole


def dmn_run(request: TeamRequest) -> wire.Runs:
    """Runs the DMN in each palace. Any member may run what is due, as a line in a crontab does."""
    view = request.view
    if not request.params["due"]:
        view.check_admin("start the DMN")
    merged: dict[str, wire.Run] = {}
    for space, result in request.each(_own_first(request), request.on):
        for run in result["runs"]:
            whole = merged.setdefault(run["name"], run | {"jobs": []})
            whole["ok"], whole["finished_at"] = whole["ok"] and run["ok"], run["finished_at"]
            for job in run["jobs"]:
                shown = job if space in view.readable else _anonymized(job)
                _add(whole["jobs"], shown, space, is_own=space is view.own)
    runs = list(merged.values())
    is_ok = not request.notices and all(run["ok"] for run in runs)
    return {"ok": is_ok, "dry_run": request.params["dry_run"], "runs": runs}


def dmn_status(request: TeamRequest) -> wire.DmnStatus:
    """The user's own runs. An administrator is also told which jobs fail in the other palaces."""
    view = request.view

    def failures(space: TeamPalace) -> dict[str, str]:
        with space.palace.store.read() as db:
            return failed_jobs(db)

    for space, failed in request.each(_own_first(request)[1:], failures):
        request.notices.extend(
            f"The job {job} failed in {space.key}" + (f": {why}" if space in view.readable else ".")
            for job, why in failed.items()
        )
    status: wire.DmnStatus = request.on(view.own)
    return status


def _anonymized(job: wire.JobRun) -> wire.JobRun:
    return {**job, "summary": "Done" if job["ok"] else "Failed", "changed": 0, "operations": [], "examples": []}


def _add(jobs: list[wire.JobRun], job: Any, space: TeamPalace, *, is_own: bool) -> None:
    summary = job["summary"] if is_own else f"{space.key}: {job['summary']}"
    known: Any = next((one for one in jobs if one["job"] == job["job"]), None)
    if known is None:
        jobs.append(job | {"summary": summary})
        return
    if job["changed"] or not job["ok"]:
        known["summary"] += f"; {summary}"
    known["ok"] &= job["ok"]
    for name in ("changed", "operations", "examples", "seconds"):
        known[name] += job[name]


def reload(request: TeamRequest) -> wire.Reloaded:
    return request.team.reload()
