"""Commands for errors, fixes and the instruction files."""

import sys
from functools import partial
from typing import Any

import click

from cortexd.cli.framework import (
    PATH,
    Command,
    Group,
    Session,
    TextCommand,
    needless_yes_option,
    output_of,
    wing_option,
    yes_option,
)
from cortexd.cli.views import common
from cortexd.cli.views import evolution as evolution_views

_command_option = click.option("--command", metavar="CMD", help="The command that failed.")
_diff_option = click.option("--dry-run", is_flag=True, help="Only show the diff.")
_UNDO = "`cortex undo` takes it back."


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
@click.pass_obj
def evolve(session: Session, /, error: str, files: tuple[str, ...], more_files: tuple[str, ...], **told: Any) -> None:
    """Log an error, and its fix if you know it.

    \b
    make 2>&1 | cortex evolve --error - --fix "Install libsodium-dev."
    """
    if more_files and not files:
        raise click.UsageError(f"Got an extra argument ({more_files[0]}). Put quotes around a text with spaces.")
    names = [name.strip() for value in (*files, *more_files) for name in value.split(",") if name.strip()]
    session.show(session.client.evolve(output_of((error,)), files=names, **told), evolution_views.evolved)


@click.command(cls=TextCommand)
@click.argument("text", nargs=-1, required=True)
@_command_option
@click.pass_obj
def fix(session: Session, text: tuple[str, ...], command: str | None) -> None:
    """Show the known fix for an error; - reads it from stdin.

    When unsure, it shows none. A fix is only ever shown, never run.

    \b
    make 2>&1 | cortex fix -
    """
    session.show(session.client.fix(output_of(text), command=command), evolution_views.fixes)


@click.command("evolve-review", cls=Command)
@wing_option("Only patterns that were first seen in this wing.")
@click.pass_obj
def evolve_review(session: Session, wing: str | None) -> None:
    """List the error patterns, and those that are ready to become rules."""
    session.show(session.client.evolve_review(wing=wing), evolution_views.review)


@click.command(cls=Command)
@click.argument("pattern")
@click.option("--to", metavar="FILE", type=PATH, help="Default: the project's CLAUDE.md, or else its AGENTS.md.")
@click.option("--text", metavar="RULE", help="Your own wording of the rule.")
@click.option("--force", is_flag=True, help="Promote it though it has come up in too few conversations.")
@_diff_option
@yes_option
@click.pass_obj
def promote(session: Session, /, text: str | None, dry_run: bool, yes: bool, **options: Any) -> None:
    """Write a pattern's fix as a rule into an instruction file."""
    call = partial(session.client.promote, **options)
    if not (yes or dry_run):
        preview = call(text=text, dry_run=True)
        session.confirm(evolution_views.rule_preview(preview), _UNDO)
        text = preview["text"]  # by now another fix may be the best
    session.show(call(text=text, dry_run=dry_run), evolution_views.rule_change)


@click.command(cls=Command)
@click.argument("rule")
@_diff_option
@yes_option
@click.pass_obj
def demote(session: Session, rule: str, dry_run: bool, yes: bool) -> None:
    """Take a rule out of its instruction file. RULE is its pattern's id."""
    if not (yes or dry_run):
        session.confirm(evolution_views.rule_preview(session.client.demote(rule, dry_run=True)), _UNDO)
    session.show(session.client.demote(rule, dry_run=dry_run), evolution_views.rule_change)


@click.command(cls=Command)
@click.argument("pattern")
@needless_yes_option
@click.pass_obj
def dismiss(session: Session, pattern: str) -> None:
    """Stop proposing a pattern as a rule. Its fix is still offered."""
    session.show(session.client.dismiss(pattern), common.changed)


@click.group(cls=Group, invoke_without_command=True)
@click.pass_context
def identity(context: click.Context) -> None:
    """List the instruction files that agents always load here; or slim them."""
    if context.invoked_subcommand is None:
        context.obj.show(context.obj.client.identity(), evolution_views.instructions)


@identity.command()
@click.argument("files", metavar="[FILE]...", type=PATH, nargs=-1)
@click.option("--apply", is_flag=True, help="Move it. On a terminal it asks first.")
@yes_option
@click.pass_obj
def slim(session: Session, files: tuple[str, ...], apply: bool, yes: bool) -> None:
    """Propose what to move out of the instruction files, or out of each FILE.

    Known errors, reference and history go into the palace, where search finds them. Rules stay, and so does
    whatever might be one.
    """
    call, plan = partial(session.client.identity_slim, files=files), None
    if apply and not yes and sys.stdin.isatty() and (proposal := call())["moves"]:
        session.confirm(evolution_views.moves(proposal), _UNDO)
        plan = proposal["plan"]
    session.show(call(apply=apply, plan=plan), evolution_views.slimmed)
