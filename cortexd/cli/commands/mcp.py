"""`cortex mcp`."""

import click

from cortexd.cli.framework import CliSession, Command


@click.command(cls=Command)
@click.option(
    "--tools", type=click.Choice(["default", "all"]), default="default", help="`all` adds those for typed memories."
)
@click.option("--plugin", is_flag=True, help="Offer no tool if `setup` has given Claude Code its server.")
def mcp(_session: CliSession, tools: str, plugin: bool) -> None:
    """Serve the Model Context Protocol on stdin and stdout."""
    from cortexd.mcp.server import serve

    serve(everything=tools == "all", is_plugin=plugin)
