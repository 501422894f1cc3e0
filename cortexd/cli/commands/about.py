"""The command that tells a file's story."""

import click

from cortexd.cli.framework import CliSession, Command
from cortexd.cli.options import PATH
from cortexd.cli.views import about as about_views
from cortexd.common import limits


@click.command(cls=Command)
@click.argument("path", type=PATH)
@click.option(
    "--limit", type=click.IntRange(1, limits.MAX_RESULTS), default=14, show_default=True, help="Most entries."
)
def about(session: CliSession, path: str, limit: int) -> None:
    """Tell the story of a file or folder, through renames.

    That is the rules and decisions that name it, the fixes that edited it, and its conversations and commits.
    `cortex get ID` shows an entry whole, and `cortex search --file PATH` asks a question of them all.
    """
    session.show(session.client.about(path, limit=limit), about_views.story)
