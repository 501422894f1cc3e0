"""Commands for what waits for the user's word."""

import sys
from collections.abc import Callable
from typing import Any

import click

from cortexd import wire
from cortexd.cli import output
from cortexd.cli.framework import CliSession, Command, Group
from cortexd.cli.options import wing_option
from cortexd.cli.views import common
from cortexd.cli.views import review as review_views
from cortexd.common.errors import CortexError


@click.group(cls=Group, invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="Add the weak candidates.")
@click.option("--limit", metavar="N", type=click.IntRange(0), help="Most items. Default: 10, or with --all no limit.")
@wing_option("Only this project's.")
@click.pass_context
def review(context: click.Context, /, everything: bool, **options: Any) -> None:
    """Decide on what cortexd has learned.

    On a terminal it steps through the items. Elsewhere it lists them, each with its commands.
    """
    if context.invoked_subcommand is None:
        session: CliSession = context.obj
        result = session.client.review(all=everything, **options)
        if result["results"] and sys.stdin.isatty() and sys.stdout.isatty() and not session.as_json:
            _step_through(session, result["results"])
        else:
            session.show(result, review_views.listed)


@review.command()
@click.argument("item_id", metavar="ID")
@click.option("--text", metavar="RULE", help="Your own wording of it.")
@click.option("--everywhere/--no-everywhere", default=None, help="Let it hold in all your projects, or in its own.")
def accept(session: CliSession, /, item_id: str, **options: Any) -> None:
    """Accept an item, or make a rule of any memory."""
    session.show(session.client.review_accept(item_id, **options), common.changed)


@click.command(cls=Command)
@click.argument("pattern", metavar="ID")
def dismiss(session: CliSession, pattern: str) -> None:
    """Stop an item of `review` or `told` for good.

    An error pattern leaves the list and the briefing. Its fix is an item of its own in `told`.
    """
    session.show(session.client.dismiss(pattern), common.changed)


def _read(question: str) -> str | None:
    click.echo(question, nl=False)
    return line.strip() if (line := sys.stdin.readline()) else None


def _choices(session: CliSession, item: wire.ReviewItem) -> dict[str, Callable[[], wire.Changed | None]]:
    """What can be done with an item, by the word whose first letter chooses it."""
    client, item_id = session.client, item["id"]

    def reword() -> wire.Changed | None:
        return client.review_accept(item_id, text=text) if (text := _read("Your wording: ")) else None

    def into_the_file() -> wire.Changed | None:
        preview = client.promote(item_id, to=item["file"], dry_run=True)
        output.print_lines(map(output.safe, preview["diff"].splitlines()))
        is_agreed = (_read("Write it? [y/N] ") or "").lower() in ("y", "yes")
        return client.promote(item_id, to=item["file"]) if is_agreed else None

    commands = " ".join(action["command"] for action in item["actions"])
    choices: dict[str, Callable[[], wire.Changed | None]] = {"accept": lambda: client.review_accept(item_id)}
    if item["kind"] in ("said", "stored"):
        choices |= {"reword": reword, "everywhere": lambda: client.review_accept(item_id, everywhere=True)}
    if item["file"]:
        choices["file"] = into_the_file
    if "--guard" in commands and item["kind"] != "guard":
        choices["guard"] = lambda: client.promote(item_id, guard=True)
    return choices | {"dismiss": lambda: client.dismiss(item_id)}


def _decide(session: CliSession, item: wire.ReviewItem) -> bool:
    """Asks until the item is decided or skipped. Returns False if the user leaves."""
    choices = _choices(session, item)
    menu = ", ".join(f"[{word[0]}]{word[1:]}" for word in (*choices, "skip", "quit"))
    while (answer := _read(f"{menu}: ")) is not None and not answer.lower().startswith("q"):
        if "skip".startswith(answer.lower()):
            return True
        try:
            act = next((act for word, act in choices.items() if word.startswith(answer.lower())), None)
            if result := act and act():
                session.show(result, common.changed)
                return True
        except CortexError as error:
            output.warn(error.message)
    return False


def _step_through(session: CliSession, items: list[wire.ReviewItem]) -> None:
    for number, item in enumerate(items, 1):
        output.print_lines(review_views.to_decide(item, f"{number}/{len(items)}"))
        if not _decide(session, item):
            return
