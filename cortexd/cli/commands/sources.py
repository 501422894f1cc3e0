"""Commands that decide what is read into the palace."""

from typing import Any

import click

from cortexd import wire
from cortexd.cli.framework import PATH, Command, Invocation, layer_option, stacked, wing_option, yes_option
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
@click.pass_obj
def watch(invocation: Invocation, /, path: str, no_wait: bool, **options: Any) -> None:
    """Mine a folder or file and keep it current.

    Returns when it is fully indexed. It can be searched by keyword well before that.

    \b
    cortex watch ~/notes
    cortex watch ~/manuals/postgres --layer knowledge
    """
    invocation.show(invocation.client.watch(path, wait=not no_wait, **options), sources_views.mined)


@click.command(cls=Command)
@_source_options
@click.option("--dry-run", is_flag=True, help="Say what would be stored, and store nothing.")
@click.pass_obj
def mine(invocation: Invocation, /, path: str, **options: Any) -> None:
    """Mine a folder or file once, without watching it."""
    invocation.show(invocation.client.mine(path, **options), sources_views.mined)


@click.command(cls=Command)
@wing_option("Only the sources that feed this wing.")
@click.option("--full", is_flag=True, help="Read unchanged files too.")
@click.pass_obj
def remine(invocation: Invocation, wing: str | None, full: bool) -> None:
    """Bring every source up to date with its files."""
    invocation.show(invocation.client.remine(wing=wing, full=full), sources_views.mined)


@click.command(cls=Command)
@click.pass_obj
def sources(invocation: Invocation) -> None:
    """List the folders and files that the palace reads."""
    invocation.show(invocation.client.sources(), sources_views.sources)


@click.command(cls=Command)
@click.argument("path", type=PATH)
@click.option("--forget", is_flag=True, help="Also forget its drawers.")
@yes_option
@click.pass_obj
def unwatch(invocation: Invocation, path: str, forget: bool, yes: bool) -> None:
    """Remove a source. Its drawers stay unless you say --forget."""
    if forget and not yes:
        invocation.confirm(common.preview(invocation.client.unwatch(path, forget=True, dry_run=True)), common.UNDOABLE)
    invocation.show(invocation.client.unwatch(path, forget=forget), common.changed)


@click.command(cls=Command)
@click.argument("folder", metavar="[DIR]", required=False, type=PATH)
@click.pass_obj
def pause(invocation: Invocation, folder: str | None) -> None:
    """Stop capturing, for the project of DIR or for all.

    Search and `cortex add` keep working.
    """
    invocation.show(invocation.client.pause(folder), common.changed)


@click.command(cls=Command)
@click.argument("folder", metavar="[DIR]", required=False, type=PATH)
@click.pass_obj
def resume(invocation: Invocation, folder: str | None) -> None:
    """End a pause, and catch up with the files as they now are."""
    invocation.show(invocation.client.resume(folder), common.changed)


@click.command(cls=Command)
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=PATH)
@click.pass_obj
def init(invocation: Invocation, folders: tuple[str, ...]) -> None:
    """Create the palace, start the daemon and watch each DIR.

    Fetches the model on first use, and returns when everything is indexed. Safe to repeat.
    """
    client = Client(autostart=True, on_progress=invocation.progress.update)
    invocation.show(client.init(folders), sources_views.initialised)
