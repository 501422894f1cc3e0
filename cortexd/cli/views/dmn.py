"""How the DMN's runs and reports are shown. No I/O."""

from collections.abc import Iterator

from cortexd import wire
from cortexd.cli.output import one_line, safe, short_path, short_time, styled
from cortexd.cli.views.common import verdict


def schedule(standing: wire.Schedule) -> str:
    failed = styled(" (failed)", fg="red") if standing["last_ok"] is False else ""
    last, upcoming = short_time(standing["last_run"]), short_time(standing["next_run"])
    return f"{standing['name']}: last {last}{failed}, next {upcoming}"


def _run(run: wire.Run, remark: str) -> Iterator[str]:
    yield styled(f"{run['name']}, {short_time(run['started_at'])}", bold=True) + styled(remark, fg="yellow")
    for job in run["jobs"]:
        undo = "".join(f"  cortex undo {operation}" for operation in reversed(job["operations"]))
        yield f"{verdict(job['ok'])}  {job['job']:<11} {one_line(job['summary'])}{styled(undo, dim=True)}"
        yield from (styled(f"{'':<20}{one_line(example)}", dim=True) for example in job["examples"])


def runs(result: wire.Runs) -> Iterator[str]:
    for run in result["runs"]:
        yield from _run(run, " (a dry run: nothing was changed)" * result["dry_run"])
    if not result["runs"]:
        yield "Nothing is due."


def status(result: wire.DmnStatus) -> Iterator[str]:
    yield from (f"{schedule(standing)}  {styled(standing['cron'], dim=True)}" for standing in result["schedules"])
    for number, run in enumerate(result["runs"]):
        unfinished = f" (at {result['running']} now)" if result["running"] and not number else " (cut short)"
        yield ""
        yield from _run(run, "" if run["finished_at"] else unfinished)


def report(result: wire.ShownReport) -> Iterator[str]:
    for line in result["markdown"].split("\n"):
        yield styled(line, bold=True) if line.startswith("#") else safe(line)


def reports(result: wire.Reports) -> Iterator[str]:
    yield from (f"{entry['week']}  {short_path(entry['path'])}" for entry in result["reports"])
    if not result["reports"]:
        yield "No reports yet. `cortex dmn run weekly` writes one now."
