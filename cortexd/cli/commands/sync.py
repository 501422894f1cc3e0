"""Commands that keep one person's machines in step."""

import sys
from typing import Any

import click

from cortexd.cli.framework import CliSession, Group, text_of
from cortexd.cli.views import sync as sync_views

_name_option = click.option("--name", metavar="NAME", help="What to call this machine. Default: its host name.")
_exclude_option = click.option("--exclude", metavar="WING", multiple=True, help="Keep a project out. May be repeated.")


@click.group(cls=Group, invoke_without_command=True)
@click.option("--resend", is_flag=True, help="Write all that this machine knows anew, as into a folder that was lost.")
@click.pass_context
def sync(context: click.Context, resend: bool) -> None:
    """Have the same memory on all your machines.

    They share a folder that Syncthing, Dropbox, git or a USB stick carries. With no command, it syncs now, as the
    daemon does by itself.
    """
    if context.invoked_subcommand is None:
        session: CliSession = context.obj
        session.show(session.client.sync(resend=resend), sync_views.synced)


@sync.command()
@click.argument("folder", metavar="DIR")
@_name_option
@_exclude_option
def init(session: CliSession, folder: str, name: str | None, exclude: tuple[str, ...]) -> None:
    """Start on the first machine, and show the key once."""
    session.show(session.client.sync_init(folder, name=name, exclude=list(exclude)), sync_views.started)


@sync.command()
@click.argument("folder", metavar="DIR")
@click.option("--key", metavar="KEY", default="-", help="What `sync init` showed. Default: - for stdin.")
@_name_option
@_exclude_option
def join(session: CliSession, /, folder: str, key: str, exclude: tuple[str, ...], **options: Any) -> None:
    """Join on another machine."""
    is_typed = key == "-" and sys.stdin.isatty()
    key = click.prompt("Key", hide_input=True, err=True) if is_typed else text_of((key,))
    session.show(session.client.sync_join(folder, key, exclude=list(exclude), **options), sync_views.synced)


@sync.command()
def status(session: CliSession) -> None:
    """Show each machine, and when it was last heard from."""
    session.show(session.client.sync_status(), sync_views.status)


@sync.command("exclude")
@click.argument("wing")
def exclude_wing(session: CliSession, wing: str) -> None:
    """Keep a project from being sent or received here."""
    session.show(session.client.sync_exclude(wing), sync_views.synced)


@sync.command("include")
@click.argument("wing")
def include_wing(session: CliSession, wing: str) -> None:
    """Let an excluded project sync again."""
    session.show(session.client.sync_include(wing), sync_views.synced)


@sync.command()
@click.option("--machine", metavar="NAME", help="Give up another machine that is lost, and go on here.")
def leave(session: CliSession, machine: str | None) -> None:
    """Stop syncing, and delete the key. The memory stays."""
    session.show(session.client.sync_leave(machine=machine), sync_views.synced)
