"""Commands that run the scheduled maintenance, and show what it did."""

from contextlib import nullcontext
from typing import get_args

import click

from cortexd import wire
from cortexd.cli.framework import CliSession, Command, Group
from cortexd.cli.views import dmn as dmn_views
from cortexd.common import limits, team_link
from cortexd.common.paths import PalacePaths


@click.group(cls=Group, invoke_without_command=True)
@click.pass_context
def dmn(context: click.Context) -> None:
    """Show or run the nightly and weekly maintenance."""
    if context.invoked_subcommand is None:
        context.invoke(status)


@dmn.command()
@click.option("--limit", type=click.IntRange(1, limits.MAX_RESULTS), default=5, show_default=True, help="Most runs.")
def status(session: CliSession, limit: int) -> None:
    """Show when each schedule is next due, and what the last runs did."""
    session.show(session.client.dmn_status(limit=limit), dmn_views.status)


@dmn.command()
@click.argument("name", metavar="[nightly|weekly|JOB]", type=click.Choice(get_args(wire.RunName)), required=False)
@click.option("--due", is_flag=True, help="Run whatever is due. If no daemon was running, none is left running.")
@click.option("--dry-run", is_flag=True, help="Only say what would be done.")
def run(session: CliSession, name: wire.RunName | None, due: bool, dry_run: bool) -> None:
    """Run a schedule or one job now; exit with 1 if a job fails.

    \b
    nightly: backup, remine, consolidate, patterns, connections, prune, audit
    weekly:  backup, decay, health, report
    """
    from cortexd.client import launcher

    if due == bool(name):
        raise click.UsageError("Say what to run with exactly one of: nightly, weekly, a job's name, or --due.")
    is_ours = due and not team_link.read(PalacePaths())
    with launcher.for_one_run(PalacePaths()) if is_ours else nullcontext(), session.client as client:
        result = client.dmn_run(name, due=due, dry_run=dry_run)
    session.show(result, dmn_views.runs)
    if not result["ok"]:
        raise click.exceptions.Exit(1)


@click.command(cls=Command)
@click.argument("week", required=False)
@click.option("--list", "listing", is_flag=True, help="List the reports.")
def report(session: CliSession, week: str | None, listing: bool) -> None:
    """Show the newest weekly report, or that of a WEEK such as 2026-W07."""
    if listing and week:
        raise click.UsageError("Give a week or --list, not both.")
    if listing:
        session.show(session.client.report_list(), dmn_views.reports)
    else:
        session.show(session.client.report(week), dmn_views.report)
