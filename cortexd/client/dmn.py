"""The methods of `Client` for the DMN and its reports."""

from typing import cast

from cortexd import wire
from cortexd.client.base import Caller


class DmnCalls(Caller):
    def dmn_status(self, *, limit: int = 5, offset: int = 0) -> wire.DmnStatus:
        """The schedules, and the record of the last runs."""
        return cast(wire.DmnStatus, self.call("dmn_status", limit=limit, offset=offset))

    def dmn_run(self, name: wire.RunName | None = None, *, due: bool = False, dry_run: bool = False) -> wire.Runs:
        """Runs a schedule, a job, or whatever is due. A job that fails is reported, not raised."""
        return cast(wire.Runs, self.call("dmn_run", name=name, due=due, dry_run=dry_run))

    def report(self, week: str | None = None) -> wire.ShownReport:
        """The report of a week such as 2026-W07, or else the newest."""
        return cast(wire.ShownReport, self.call("report", week=week))

    def report_list(self) -> wire.Reports:
        """Lists the weekly reports, newest first."""
        return cast(wire.Reports, self.call("report_list"))

    def trends(self, *, days: int = 90) -> wire.Trends:
        """How the palace has grown, and what each weekly report found."""
        return cast(wire.Trends, self.call("trends", days=days))
