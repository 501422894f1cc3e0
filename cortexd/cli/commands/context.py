"""Commands that say what an agent is told."""

from typing import Any

import click

from cortexd import agents
from cortexd.cli.framework import CliSession, Command, TextCommand, text_of
from cortexd.cli.options import wing_option
from cortexd.cli.output import safe
from cortexd.cli.views import context as context_views


@click.command(cls=TextCommand)
@click.argument("prompt", nargs=-1)
@click.option("--budget", metavar="TOKENS", type=click.IntRange(0), help="Most tokens. Default: context.budget.")
@wing_option("Default: the current folder's project.")
def context(session: CliSession, /, prompt: tuple[str, ...], **options: Any) -> None:
    """Print what an agent should be told now about this project.

    That is its conventions, decisions, open tasks, where the last conversation stopped, and the memories that
    bear on PROMPT. - reads PROMPT from stdin. If there is nothing to tell, nothing is printed.
    """
    session.show(session.client.context(text_of(prompt), **options), lambda result: [safe(result["text"])])


@click.command(cls=Command)
@click.option("--conversation", metavar="ID", help="Only this conversation; the start of its id will do.")
@wing_option("Only this project's.")
@click.option("--limit", metavar="N", type=click.IntRange(0), help="Most items. Default: 200.")
def told(session: CliSession, /, **options: Any) -> None:
    """Show what agents were told unasked, and how to stop each item."""
    given = {name: value for name, value in options.items() if value is not None}
    session.show(session.client.told(**given), context_views.told)


@click.command(cls=Command)
@click.option("--since", metavar="DATE", help="Only from this day on, such as yesterday or 2026-03-14.")
@wing_option("Default: the current folder's project.")
@click.option("--limit", metavar="N", type=click.IntRange(0), default=10, help="Most conversations. Default: 10.")
def recent(session: CliSession, /, **options: Any) -> None:
    """Show this project's last conversations: goal, outcome and what was left."""
    session.show(session.client.recent(**options), context_views.recent)


@click.command(cls=Command)
@click.option(
    "--agent", type=click.Choice(agents.NAMES), default=agents.DEFAULT, help="Whose event it is. Default: claude."
)
@click.option("--plugin", is_flag=True, help="Do nothing if `setup` has given this agent its hooks.")
def hook(session: CliSession, agent: str, plugin: bool) -> None:
    """Take an agent's hook event on stdin; always exit with 0."""
    from cortexd.hooks.main import main

    main(agent, always_json=session.as_json, is_plugin=plugin)
