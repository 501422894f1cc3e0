"""Commands for undo, backups and rollback."""

from functools import partial

import click

from cortexd.cli.framework import CliSession, Command, Group
from cortexd.cli.options import yes_option
from cortexd.cli.output import safe
from cortexd.cli.views import common
from cortexd.cli.views import history as history_views


@click.group(cls=Group, invoke_without_command=True)
@click.option("--note", metavar="TEXT", help="Why you made it.")
@click.option("--full", is_flag=True, help="Make one that needs no earlier backup, to copy elsewhere.")
@click.pass_context
def backup(context: click.Context, note: str | None, full: bool) -> None:
    """Back up the palace; or list, verify or prune backups.

    A backup made by hand is kept until you prune it by its id.
    """
    if context.invoked_subcommand is None:
        context.obj.show(context.obj.client.backup(note=note or None, full=full), history_views.taken)
    elif note or full:
        raise click.UsageError(f"--note and --full make a backup, so they do not go with {context.invoked_subcommand}.")


@backup.command("list")
def list_backups(session: CliSession) -> None:
    """List the backups, newest first."""
    session.show(session.client.backup_list(), history_views.backups)


@backup.command()
@click.argument("backup_id", metavar="[ID]", required=False)
def verify(session: CliSession, backup_id: str | None) -> None:
    """Check one backup, or all; exit with 1 if any is damaged.

    Every file is held against its checksum, and the newest good backup is restored on trial.
    """
    result = session.client.backup_verify(backup_id)
    session.show(result, history_views.verified)
    if not result["ok"]:
        raise click.exceptions.Exit(1)


@backup.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Only say which would go.")
@yes_option
def prune(session: CliSession, ids: tuple[str, ...], dry_run: bool, yes: bool) -> None:
    """Remove the backups named, or those past the retention limits.

    The last good backup is never removed. Old automatic backups are also pruned unasked.
    """
    call = partial(session.client.backup_prune, ids)
    if ids and not (yes or dry_run):
        session.confirm(history_views.pruned(call(dry_run=True)), "This cannot be undone.")
    session.show(call(dry_run=dry_run), history_views.pruned)


@click.command(cls=Command)
@click.argument("point", metavar="[ID]", required=False)
@click.option("--dry-run", is_flag=True, help="Only show what would be lost.")
@yes_option
def rollback(session: CliSession, point: str | None, dry_run: bool, yes: bool) -> None:
    """Return the whole palace to a restore point, by default the newest.

    ID is a backup's, or an operation's for the moment before it. The present is backed up first, so a
    rollback can itself be rolled back. It works on a damaged store too.
    """
    if not (yes or dry_run):
        preview = session.client.rollback(point, dry_run=True)
        session.confirm([*history_views.rolled_back(preview), *map(safe, preview["notices"])])
        point = preview["restore_point"]  # by now the newest may be another
    session.show(session.client.rollback(point, dry_run=dry_run), history_views.rolled_back)


@click.command(cls=Command)
@click.argument("words", nargs=-1)
@click.option("--limit", type=click.IntRange(0), default=20, show_default=True, help="Most operations.")
def history(session: CliSession, words: tuple[str, ...], limit: int) -> None:
    """List the operations that changed the palace, newest first.

    With WORDS, only those that have them all: in their description, or in a text that they wrote or removed.
    """
    session.show(session.client.history(limit=limit, query=" ".join(words).strip() or None), history_views.history)


@click.command(cls=Command)
@click.argument("operation", required=False)
def undo(session: CliSession, operation: str | None) -> None:
    """Reverse an operation, by default the newest.

    Later operations stay. An undo is an operation too, and can be undone by its id.
    """
    session.show(session.client.undo(operation), common.changed)
