"""Commands for wings."""

import click

from cortexd.cli.framework import CliSession, Group
from cortexd.cli.views import common
from cortexd.cli.views import wings as wings_views


@click.group(cls=Group)
def wing() -> None:
    """List, rename and merge projects."""


@wing.command("list")
def list_wings(session: CliSession) -> None:
    """List the wings, with their folders and remotes."""
    session.show(session.client.wing_list(), wings_views.listed)


@wing.command()
@click.argument("old")
@click.argument("new")
def rename(session: CliSession, old: str, new: str) -> None:
    """Give a wing another name."""
    session.show(session.client.wing_rename(old, new), common.changed)


@wing.command()
@click.argument("name", metavar="FROM")
@click.argument("into")
def merge(session: CliSession, name: str, into: str) -> None:
    """Move all of one wing into another.

    From then on, their folders are one project.
    """
    session.show(session.client.wing_merge(name, into), common.changed)
