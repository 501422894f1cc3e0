"""Commands that say what an agent is told."""

from typing import Any

import click

from cortexd.cli.framework import CliSession, Command, TextCommand, text_of
from cortexd.cli.options import wing_option
from cortexd.cli.output import safe


@click.command(cls=TextCommand)
@click.argument("prompt", nargs=-1)
@click.option("--budget", metavar="TOKENS", type=click.IntRange(0), help="Most tokens. Default: context.budget.")
@wing_option("Default: the current folder's project.")
def context(session: CliSession, /, prompt: tuple[str, ...], **options: Any) -> None:
    """Print what an agent should be told now about this project.

    That is its conventions, decisions, open tasks and last diary entry, and the memories that bear on PROMPT.
    - reads PROMPT from stdin. If there is nothing to tell, nothing is printed.
    """
    session.show(session.client.context(text_of(prompt), **options), lambda result: [safe(result["text"])])


@click.command(cls=Command)
def hook(session: CliSession) -> None:
    """Take an agent's hook event on stdin; always exit with 0."""
    from cortexd.hooks.main import main

    main(always_json=session.as_json)
