"""Commands that find, list and show drawers."""

from functools import partial
from typing import Any, get_args

import click

from cortexd import wire
from cortexd.cli.framework import CliSession, Command, TextCommand, text_of
from cortexd.cli.options import PATH, layer_option, stacked, tags_option, wing_option
from cortexd.cli.views import search as search_views
from cortexd.common import limits

_filter_options = stacked(
    wing_option("Only this wing."),
    click.option("--room", metavar="NAME", help="Only this room."),
    click.option("--source", type=PATH, help="Only this file, or the files in this folder."),
    layer_option("Only this layer."),
    click.option("--kind", type=click.Choice(get_args(wire.Kind)), help="Only this kind."),
    tags_option("Only drawers with all of these tags."),
    click.option("--since", metavar="DATE", help="From the start of DATE: 2026-03, yesterday, '3 days ago'."),
    click.option("--until", metavar="DATE", help="Up to the end of DATE."),
    click.option("--stale", is_flag=True, help="Include stale memories."),
)


@click.command(cls=TextCommand)
@click.argument("query", nargs=-1, required=True)
@_filter_options
@click.option("--file", type=PATH, help="Only this file or folder, and its commits, conversations and memories.")
@click.option("--limit", type=click.IntRange(1, limits.MAX_RESULTS), default=10, show_default=True, help="Most hits.")
@click.option("--budget", metavar="TOKENS", type=click.IntRange(0), help="Most tokens of text in all hits together.")
@click.option("--min-score", type=click.FloatRange(0, 1), default=0, help="Leave out hits that score less.")
@click.option("--brief", is_flag=True, help="One line a hit.")
@click.option("--explain", is_flag=True, help="Show each signal's share of the score.")
@click.option("--fold/--no-fold", default=True, help="Show copies, and a memory's passages, as one result.")
def search(session: CliSession, /, query: tuple[str, ...], brief: bool, **options: Any) -> None:
    """Find memories by meaning and by exact words.

    QUERY is plain text; nothing in it is an operator. - reads it from stdin.

    \b
    cortex search "why did we drop Redis?"
    cortex search ABC-123 --brief
    cortex search deploy --wing api --since "last week"
    """
    session.show(session.client.search(text_of(query), **options), partial(search_views.hits, brief=brief))


@click.command(cls=Command)
@click.argument("drawer_id", metavar="ID")
@click.option("--around", type=click.IntRange(0), default=1, show_default=True, help="Passages on each side.")
def get(session: CliSession, drawer_id: str, around: int) -> None:
    """Show a drawer with its neighbours and links.

    Any unique prefix of an id will do, here and everywhere.
    """
    session.show(session.client.get(drawer_id, around=around), search_views.detail)


@click.command("list", cls=Command)
@_filter_options
@click.option("--limit", type=click.IntRange(0), default=20, show_default=True, help="Most drawers.")
@click.option("--offset", type=click.IntRange(0), default=0, help="Pass over this many first.")
def list_drawers(session: CliSession, /, **options: Any) -> None:
    """List drawers, newest first."""
    session.show(session.client.list(**options), search_views.listing)
