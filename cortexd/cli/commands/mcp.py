"""`cortex mcp`."""

import click

from cortexd.cli.framework import CliSession, Command


@click.command(cls=Command)
@click.option(
    "--tools", type=click.Choice(["default", "all"]), default="default", help="`all` adds those for typed memories."
)
def mcp(_session: CliSession, tools: str) -> None:
    """Serve the Model Context Protocol on stdin and stdout."""
    from cortexd.mcp.server import serve

    serve(everything=tools == "all")
