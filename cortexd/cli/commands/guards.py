"""Commands for guards."""

import click

from cortexd.cli.framework import CliSession, Group
from cortexd.cli.options import wing_option
from cortexd.cli.views import guards as guards_views


@click.group(cls=Group)
def guard() -> None:
    """Keep a project's agents from running a command."""


@guard.command()
@click.option("--command", metavar="TEXT", required=True, help="A program, with its subcommand and flags.")
@click.option("--reason", metavar="TEXT", required=True, help="What the agent is told. Say what to do instead.")
@wing_option("Default: the current folder's project.")
def add(session: CliSession, command: str, reason: str, wing: str | None) -> None:
    """Deny a command before it runs.

    \b
    cortex guard add --command "git push --force" --reason "Use --force-with-lease."
    """
    session.show(session.client.guard_add(command, reason, wing=wing), guards_views.changed)


@guard.command("list")
@wing_option("Only this project's.")
def list_guards(session: CliSession, wing: str | None) -> None:
    """List the guards, with how often each has fired."""
    session.show(session.client.guard_list(wing=wing), guards_views.listed)


@guard.command()
@click.argument("guard_id", metavar="ID")
def remove(session: CliSession, guard_id: str) -> None:
    """Remove a guard."""
    session.show(session.client.guard_remove(guard_id), guards_views.changed)
