"""Commands that decide what is read into the palace."""

from typing import Any

import click

from cortexd import wire
from cortexd.cli.framework import CliSession, Command
from cortexd.cli.options import PATH, layer_option, stacked, wing_option, yes_option
from cortexd.cli.views import common
from cortexd.cli.views import sources as sources_views
from cortexd.client.api import Client

_source_options = stacked(
    click.argument("path", type=PATH),
    wing_option("File it under this wing. Default: its git repository or folder."),
    layer_option("recall for notes and code (the default); knowledge for manuals.", wire.SourceLayer),
    click.option("--include-forgotten", is_flag=True, help="Bring back text under PATH that was forgotten."),
)


@click.command(cls=Command)
@_source_options
@click.option("--no-wait", is_flag=True, help="Return at once and mine in the background.")
def watch(session: CliSession, /, path: str, no_wait: bool, **options: Any) -> None:
    """Mine a folder or file and keep it current.

    Returns when it is fully indexed. It can be searched by keyword well before that.

    \b
    cortex watch ~/notes
    cortex watch ~/manuals/postgres --layer knowledge
    """
    session.show(session.client.watch(path, wait=not no_wait, **options), sources_views.mined)


@click.command(cls=Command)
@_source_options
@click.option("--dry-run", is_flag=True, help="Say what would be stored, and store nothing.")
def mine(session: CliSession, /, path: str, **options: Any) -> None:
    """Mine a folder or file once, without watching it."""
    session.show(session.client.mine(path, **options), sources_views.mined)


@click.command(cls=Command)
@wing_option("Only the sources that feed this wing.")
@click.option("--full", is_flag=True, help="Read unchanged files too.")
def remine(session: CliSession, wing: str | None, full: bool) -> None:
    """Bring every source up to date with its files."""
    session.show(session.client.remine(wing=wing, full=full), sources_views.mined)


@click.command(cls=Command)
def sources(session: CliSession) -> None:
    """List the folders and files that the palace reads."""
    session.show(session.client.sources(), sources_views.sources)


@click.command(cls=Command)
@click.argument("path", type=PATH)
@click.option("--forget", is_flag=True, help="Also forget its drawers.")
@yes_option
def unwatch(session: CliSession, path: str, forget: bool, yes: bool) -> None:
    """Remove a source. Its drawers stay unless you say --forget."""
    if forget and not yes:
        session.confirm(common.preview(session.client.unwatch(path, forget=True, dry_run=True)), common.UNDOABLE)
    session.show(session.client.unwatch(path, forget=forget), common.changed)


@click.command(cls=Command)
@click.argument("folder", metavar="[DIR]", required=False, type=PATH)
def pause(session: CliSession, folder: str | None) -> None:
    """Stop capturing, for the project of DIR or for all.

    Search and `cortex add` keep working.
    """
    session.show(session.client.pause(folder), common.changed)


@click.command(cls=Command)
@click.argument("folder", metavar="[DIR]", required=False, type=PATH)
def resume(session: CliSession, folder: str | None) -> None:
    """End a pause, and catch up with the files as they now are."""
    session.show(session.client.resume(folder), common.changed)


@click.command(cls=Command)
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=PATH)
def init(session: CliSession, folders: tuple[str, ...]) -> None:
    """Create the palace, start the daemon and watch each DIR.

    Fetches the model on first use, and returns when everything is indexed. Safe to repeat.
    """
    client = Client(autostart=True, on_progress=session.progress.update)
    session.show(client.init(folders), sources_views.initialised)
