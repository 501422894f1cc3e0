"""`cortex kg`: facts over time."""

from typing import Any, get_args

import click

from cortexd import wire
from cortexd.cli.framework import CliSession, Group, TextCommand
from cortexd.cli.options import all_wings_option, stacked, wing_option
from cortexd.cli.views import memories as memories_views
from cortexd.cli.views.facts import change_lines, listing, written

_claim_arguments = stacked(click.argument("subject"), click.argument("predicate"), click.argument("object"))
_any_wing_option = wing_option("Only this wing.")


@click.group(cls=Group)
def kg() -> None:
    """Keep facts, each with the time in which it holds."""


@kg.command(cls=TextCommand)
@_claim_arguments
@click.option("--from", "valid_from", metavar="DATE", help="Its start: 2026, 'March 2026', yesterday. Default: now.")
@click.option("--to", "valid_to", metavar="DATE", help="The first moment at which it no longer holds.")
@wing_option("Default: the current folder's project.")
def add(session: CliSession, /, **options: Any) -> None:
    """Add a fact. It ends no other, but names those that it conflicts with.

    \b
    cortex kg add billing runs_on "Postgres 15" --from 2025-06
    """
    session.show(session.client.kg_add(**options), written)


@kg.command()
@click.argument("fact_id", metavar="ID")
@click.option("--subject", metavar="TEXT", help="Its right subject.")
@click.option("--predicate", metavar="TEXT", help="Its right predicate.")
@click.option("--object", metavar="TEXT", help="Its right object.")
@click.option("--from", "valid_from", metavar="DATE", help="Its right start; '' for none.")
@click.option("--to", "valid_to", metavar="DATE", help="Its right end; '' for none.")
def update(session: CliSession, /, fact_id: str, **options: Any) -> None:
    """Mend a mistyped fact. One that has stopped being true is ended with `invalidate`."""
    session.show(session.client.kg_update(fact_id, **options), written)


@kg.command()
@click.argument("entity")
@click.option("--as-of", metavar="DATE", help="What held at the start of DATE. Default: now.")
@_any_wing_option
def query(session: CliSession, /, **options: Any) -> None:
    """List the facts with ENTITY on either side, in any letter case."""
    session.show(session.client.kg_query(**options), listing)


@kg.command(cls=TextCommand)
@_claim_arguments
@click.option("--at", metavar="DATE", help="The first moment at which it no longer holds. Default: now.")
@click.option("--replace", metavar="NEW", help="The object that holds from then on.")
@wing_option("Default: the current folder's project, or else the only wing with that fact.")
def invalidate(session: CliSession, /, **options: Any) -> None:
    """End a fact. It stays in the timeline.

    \b
    cortex kg invalidate billing runs_on "Postgres 15" --replace "Postgres 17" --at yesterday
    """
    session.show(session.client.kg_invalidate(**options), written)


@kg.command()
@click.argument("entity", required=False)
@click.option("--during", metavar="DATE", help="Only what held at some time in it: March, 2025, 'last week'.")
@_any_wing_option
def timeline(session: CliSession, /, **options: Any) -> None:
    """List all facts, or those about ENTITY, by their start."""
    session.show(session.client.kg_timeline(**options), listing)


@kg.command()
@click.option("--since", metavar="DATE", required=True, help="From the start of DATE.")
@click.option("--until", metavar="DATE", help="Up to the end of DATE. Default: now.")
@_any_wing_option
def changes(session: CliSession, /, **options: Any) -> None:
    """List the facts that began or ended in a period."""
    session.show(session.client.kg_changes(**options), change_lines)


@kg.command()
@click.option("--category", type=click.Choice(get_args(wire.Category)), help="Only this category.")
@wing_option("Default: the current folder's project.")
@all_wings_option
def conventions(session: CliSession, /, **options: Any) -> None:
    """List the project's conventions, the most often stated first."""
    session.show(session.client.kg_conventions(**options), memories_views.listing)
