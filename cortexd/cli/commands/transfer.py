"""`cortex export` and `cortex import`."""

from typing import get_args

import click

from cortexd.cli.framework import CliSession, Command
from cortexd.cli.options import PATH, wing_option
from cortexd.cli.views import transfer as transfer_views
from cortexd.wire import Maker


def _no_stream(_context: click.Context, _option: click.Parameter, value: str) -> str:
    if value == "-" or value.startswith(("/dev/std", "/dev/fd/")):
        raise click.BadParameter("give the name of a file; the daemon cannot reach your pipe.")
    return value


@click.command(cls=Command)
@click.argument("file", type=PATH, callback=_no_stream)
@wing_option("Only this wing.")
@click.option("--markdown", is_flag=True, help="Write a new folder of Markdown to read, which import does not take.")
def export(session: CliSession, file: str, wing: str | None, markdown: bool) -> None:
    """Write the palace to FILE, as JSON lines.

    An earlier export of that name is replaced; any other file is not.
    """
    session.show(session.client.export(file, wing=wing, markdown=markdown), transfer_views.exported)


@click.command("import", cls=Command)
@click.argument("file", type=PATH, callback=_no_stream)
@click.option(
    "--from",
    "made_by",
    type=click.Choice(get_args(Maker), case_sensitive=False),
    default="cortexd",
    help="The program that made it. For mempalace, FILE is its palace or config folder.",
)
@click.option("--include-forgotten", is_flag=True, help="Also take the notes and memories that you forgot here.")
@click.option("--merge-wings", is_flag=True, help="Take a wing for the same project as its namesake here.")
def import_file(session: CliSession, /, file: str, made_by: Maker, **options: bool) -> None:
    """Add the memories in FILE, which `cortex export` wrote, or those of a MemPalace.

    What is here already stays as it is, so importing twice adds nothing. `cortex undo` takes it back.

    \b
    cortex import all.jsonl
    cortex import --from mempalace ~/.config/mempalace
    """
    session.show(session.client.import_(file, made_by=made_by, **options), transfer_views.imported)
