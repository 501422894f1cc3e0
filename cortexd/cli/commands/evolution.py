"""Commands for errors and their fixes."""

from typing import Any

import click

from cortexd.cli.framework import CliSession, Command, TextCommand, output_of
from cortexd.cli.options import PATH, wing_option
from cortexd.cli.views import evolution as evolution_views

_command_option = click.option("--command", metavar="CMD", help="The command that failed.")


@click.command(cls=Command)
@click.option("--error", metavar="TEXT", required=True, help="What the command printed; - reads it from stdin.")
@_command_option
@click.option("--cause", metavar="TEXT", help="Why it happened.")
@click.option(
    "--fix", metavar="TEXT", help="What cured it. Name the package, port or symbol if it holds only for that."
)
@click.option("--files", metavar="A,B", type=PATH, multiple=True, help="The files involved.")
@click.argument("more_files", metavar="", type=PATH, nargs=-1)
@click.option("--conversation", metavar="ID", help="Where it came up. Without one, it counts as its own.")
@click.option("--did-not-help", is_flag=True, help="The known fix, or the --fix given, was tried in vain.")
@wing_option("For a new pattern. Default: the current folder's project.")
def evolve(
    session: CliSession, /, error: str, files: tuple[str, ...], more_files: tuple[str, ...], **rest: Any
) -> None:
    """Log an error, and its fix if you know it.

    \b
    make 2>&1 | cortex evolve --error - --fix "Install libsodium-dev."
    """
    if more_files and not files:
        raise click.UsageError(f"Got an extra argument ({more_files[0]}). Put quotes around a text with spaces.")
    names = [name.strip() for value in (*files, *more_files) for name in value.split(",") if name.strip()]
    session.show(session.client.evolve(output_of((error,)), files=names, **rest), evolution_views.evolved)


@click.command(cls=TextCommand)
@click.argument("text", nargs=-1, required=True)
@_command_option
def fix(session: CliSession, text: tuple[str, ...], command: str | None) -> None:
    """Show the known fix for an error; - reads it from stdin.

    When unsure, it shows none. A fix is only ever shown, never run.

    \b
    make 2>&1 | cortex fix -
    """
    session.show(session.client.fix(output_of(text), command=command), evolution_views.fixes)


@click.command("evolve-review", cls=Command)
@wing_option("Only patterns that were first seen in this wing.")
def evolve_review(session: CliSession, wing: str | None) -> None:
    """List the error patterns, and those that are ready to become rules."""
    session.show(session.client.evolve_review(wing=wing), evolution_views.review)
