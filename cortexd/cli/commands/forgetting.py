"""`cortex forget`."""

from functools import partial

import click

from cortexd.cli.framework import CliSession, Command
from cortexd.cli.options import PATH, wing_option, yes_option
from cortexd.cli.views import common


@click.command(cls=Command)
@click.argument("drawer_id", metavar="[ID]", required=False)
@click.option("--source", type=PATH, help="All drawers of this file or folder.")
@wing_option("All drawers of this wing.")
@click.option("--purge", is_flag=True, help="Also erase the text from history, indexes and backups, for good.")
@yes_option
def forget(
    session: CliSession, drawer_id: str | None, source: str | None, wing: str | None, purge: bool, yes: bool
) -> None:
    """Forget a drawer, a source's drawers or a wing.

    No remine brings them back. `cortex undo` does, unless they were purged. Your files are not touched.
    """
    if [drawer_id, source, wing].count(None) != 2:
        raise click.UsageError("Give exactly one of ID, --source and --wing.")
    call = partial(session.client.forget, drawer_id, source=source, wing=wing, purge=purge)
    if not yes:
        session.confirm(common.preview(call(dry_run=True)), "This cannot be undone." if purge else common.UNDOABLE)
    session.show(call(), common.changed)
