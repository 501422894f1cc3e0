"""Methods for the DMN and its reports."""

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Count, Days, Limit, Name
from cortexd.dmn import trends
from cortexd.dmn.job import RunContext
from cortexd.dmn.jobs.report import gather
from cortexd.store import reports


@method("read")
def dmn_status(call: Call, limit: Limit = 5, offset: Count = 0) -> wire.DmnStatus:
    """The schedules, the job that is running, and the record of the last runs, newest first."""
    return call.services.dmn.status(call.palace, limit, offset)


@method("long", positional=1)
def dmn_run(call: Call, name: wire.RunName | None = None, due: bool = False, dry_run: bool = False) -> wire.Runs:
    """Runs a schedule or one job now, or with `due` the schedules whose time has passed.

    It waits for a run that is under way. A job that fails is reported, not raised.
    """
    services = call.services
    services.was_asked_to_run = True
    if due == bool(name):
        raise CortexError("invalid", "Say what to run with exactly one of `name` and `due`.")
    return services.dmn.run(RunContext(call.palace, services.health, dry_run, call.caller.progress), name)


@method("long", positional=1)
def report(call: Call, week: Name | None = None) -> wire.ShownReport:
    """The report of a week such as 2026-W07, or else the newest. Before the first, it gives one that is not saved."""
    paths = call.services.paths
    if week := (week or next(iter(reports.weeks(paths)), "")).upper():
        found, path, notices = reports.load(paths, week), reports.path_of(paths, week), []
    else:
        found, path = gather(call.palace, call.services.health()), None
        notices = ["No report has been written yet, so this is a preview. `cortex dmn run weekly` writes one."]
    return {**found, "path": path, "markdown": reports.markdown(found), "notices": notices}


@method("read")
def report_list(call: Call) -> wire.Reports:
    """Lists the weekly reports, newest first."""
    paths = call.services.paths
    return {"reports": [{"week": week, "path": reports.path_of(paths, week)} for week in reports.weeks(paths)]}


@method("read", "trends")
def show_trends(call: Call, days: Days = 90) -> wire.Trends:
    """The last `days`, oldest first: the drawers by when they were written, and what each weekly report found."""
    return trends.trends(call.palace, days)
