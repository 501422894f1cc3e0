"""Commands for instruction files and the rules in them."""

import sys
from functools import partial
from typing import Any

import click

from cortexd.cli.framework import CliSession, Command, Group
from cortexd.cli.options import PATH, yes_option
from cortexd.cli.views import guards as guards_views
from cortexd.cli.views import identity as identity_views

_diff_option = click.option("--dry-run", is_flag=True, help="Only show the diff.")
_UNDO = "`cortex undo` takes it back."


@click.command(cls=Command)
@click.argument("pattern", metavar="ID")
@click.option(
    "--to", metavar="FILE", type=PATH, help="A file, or a project's folder. Default: what your agents load here."
)
@click.option("--text", metavar="RULE", help="Your own wording of the rule.")
@click.option("--force", is_flag=True, help="Promote it though it has come up in too few conversations.")
@click.option("--guard", is_flag=True, help="Make a guard of it, or of a memory, and change no file.")
@click.option("--command", metavar="TEXT", help="With --guard: the command to deny, if it names none.")
@_diff_option
@yes_option
def promote(session: CliSession, /, text: str | None, dry_run: bool, yes: bool, **options: Any) -> None:
    """Write a pattern's fix, or a memory, as a rule into an instruction file.

    With --guard, the command that it warns of is denied instead.
    """
    call = partial(session.client.promote, **options)
    if options["guard"]:
        if not (yes or dry_run) and sys.stdin.isatty():
            session.confirm(guards_views.promoted(call(text=text, dry_run=True)), _UNDO)
        session.show(call(text=text, dry_run=dry_run), guards_views.promoted)
        return
    if not (yes or dry_run):
        preview = call(text=text, dry_run=True)
        if sys.stdin.isatty() or not preview["is_memory"]:  # a fix is not the user's own words, so they must see it
            session.confirm(identity_views.rule_preview(preview), _UNDO)
        text = preview["text"]  # by now another fix may be the best
    session.show(call(text=text, dry_run=dry_run), identity_views.rule_change)


@click.command(cls=Command)
@click.argument("rule")
@_diff_option
@yes_option
def demote(session: CliSession, rule: str, dry_run: bool, yes: bool) -> None:
    """Take a rule out of its instruction file. RULE is the id that it was promoted by."""
    if not (yes or dry_run):
        session.confirm(identity_views.rule_preview(session.client.demote(rule, dry_run=True)), _UNDO)
    session.show(session.client.demote(rule, dry_run=dry_run), identity_views.rule_change)


@click.group(cls=Group, invoke_without_command=True)
@click.pass_context
def identity(context: click.Context) -> None:
    """List the instruction files that agents always load here; or slim them."""
    if context.invoked_subcommand is None:
        context.obj.show(context.obj.client.identity(), identity_views.instructions)


@identity.command()
@click.argument("files", metavar="[FILE]...", type=PATH, nargs=-1)
@click.option("--apply", is_flag=True, help="Move it. On a terminal it asks first.")
@yes_option
def slim(session: CliSession, files: tuple[str, ...], apply: bool, yes: bool) -> None:
    """Propose what to move out of the instruction files, or out of each FILE.

    Known errors, reference and history go into the palace, where search finds them. Rules stay, and so does
    whatever might be one.
    """
    call, plan = partial(session.client.identity_slim, files=files), None
    if apply and not yes and sys.stdin.isatty() and (proposal := call())["moves"]:
        session.confirm(identity_views.moves(proposal), _UNDO)
        plan = proposal["plan"]
    session.show(call(apply=apply, plan=plan), identity_views.slimmed)
