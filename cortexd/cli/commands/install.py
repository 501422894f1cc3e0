"""Commands that connect cortexd to agents and to the system."""

import os
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from cortexd import agents
from cortexd.cli.framework import CliSession, Command
from cortexd.cli.options import PATH, yes_option
from cortexd.cli.output import one_line, safe, short_path, styled, warn
from cortexd.cli.views import sources as sources_views
from cortexd.common import team_link
from cortexd.common.errors import CortexError
from cortexd.common.paths import PalacePaths, absolute

if TYPE_CHECKING:
    from cortexd.install.steps import SetupReport

_SERVICES = ("systemd", "launchd", "cron", "none")

_dry_run_option = click.option("--dry-run", is_flag=True, help="Only show what would change.")


def _ask(question: str) -> str:
    click.echo(f"{question} ", nl=False, err=True)
    if not (answer := sys.stdin.readline()):
        raise click.ClickException("Nothing was changed.")
    return answer.strip()


def _folder(path: str) -> str:
    if not (path and os.path.exists(folder := absolute(path))):
        raise CortexError("not_found", f"There is nothing at {path!r} to watch. Check the path.")
    return folder


def _ask_to_connect(name: str) -> bool:
    return _ask(f"Found {agents.named(name).title}. Connect it? [Y/n]").lower()[:1] != "n"


def _ask_for_folders() -> Iterator[str]:
    while answer := _ask("A folder of notes or code to watch (Enter for no more):"):
        try:
            yield _folder(answer)
        except CortexError as error:
            warn(error.message)


def _ask_for_a_service(default: str) -> str:
    question = f"What should keep the daemon running: {', '.join(_SERVICES)}? [{default}]"
    while (answer := _ask(question) or default) not in _SERVICES:
        warn(f"Type one of {', '.join(_SERVICES)}.")
    return answer


def _changes(report: "SetupReport", *, in_full: bool) -> Iterator[str]:
    for change in report.changes:
        yield f"{styled(change['action'].ljust(8), bold=True)}{short_path(change['path'])}: {change['what']}"
        if in_full and change["text"]:
            yield from (styled(f"        {line}", dim=True) for line in change["text"].split("\n"))


def _left_alone(report: "SetupReport") -> Iterator[str]:
    for skipped in report.skipped:
        yield f"Left {short_path(skipped['path'])} alone: {one_line(skipped['reason'])}"


def _show(session: CliSession, report: "SetupReport", closing: Sequence[str], *, dry_run: bool, **more: object) -> None:
    result = {"ok": not report.skipped, "dry_run": dry_run, **vars(report), **more}
    session.show(result, lambda _: [*_changes(report, in_full=dry_run), *map(safe, closing)])
    for line in _left_alone(report):
        warn(line)
    if report.skipped:
        raise click.exceptions.Exit(1)


def _after_setup(connected: Sequence[str], service: str) -> Iterator[str]:
    yield "\nSet up. `cortex` shows how far indexing is, and `cortex uninstall` takes all of this back."
    if connected:
        yield "Restart your agents, so that they read their settings again."
    else:
        yield f"No agent is connected. Name one with --agent: {', '.join(agents.NAMES)}."
    if service == "systemd":
        yield "To keep the daemon running after you log out: loginctl enable-linger"


@click.command(cls=Command)
@click.option(
    "--agent",
    "named",
    type=click.Choice([*agents.NAMES, "none"]),
    multiple=True,
    help="Connect this agent; repeat it for several. The default is each one found.",
)
@click.option("--service", type=click.Choice(_SERVICES), help="What keeps the daemon running. The default is detected.")
@click.option("--watch", "watched", metavar="DIR", type=PATH, multiple=True, help="Also watch this folder.")
@_dry_run_option
@yes_option
def setup(
    session: CliSession,
    named: tuple[str, ...],
    service: str | None,
    watched: tuple[str, ...],
    dry_run: bool,
    yes: bool,
) -> None:
    """Connect your agents, and keep the daemon running.

    On a terminal it asks what it was not told. It shows every change first, and is safe to repeat. It exits with 1 if
    it had to leave a file alone.
    """
    from cortexd.install import agent_settings, installer, services
    from cortexd.install.manifest import SetupManifest

    paths, folders = PalacePaths(), [*map(_folder, watched)]
    record, in_a_team = SetupManifest.load(paths), bool(team_link.read(paths))
    if in_a_team and (folders or service not in (None, "none")):
        raise click.UsageError("This machine is in a team, so it runs no daemon and watches no folder. Leave that out.")
    service = "none" if in_a_team else service
    chosen = [agent for agent in named or agent_settings.installed() if agent != "none"]
    is_wizard = sys.stdin.isatty() and not (yes or dry_run)
    if is_wizard and not named:
        chosen = [name for name in chosen if record.has(agents.named(name)) or _ask_to_connect(name)]
    if is_wizard and not (watched or in_a_team):
        folders = [*_ask_for_folders()]
    if service is None:
        service = record.service or services.best()
        service = _ask_for_a_service(service) if is_wizard else service
    options = installer.SetupOptions(chosen, service, folders, in_a_team)
    report = installer.preview(paths, options)
    connected = [*dict.fromkeys([*(agent.name for agent in record.connected()), *chosen])]
    closing = ["Nothing to change." if not report.changes else "This was a dry run: nothing was changed."]
    if not (connected or named):
        closing.append(f"No agent was found. Name one with --agent: {', '.join(agents.NAMES)}.")
    if report.changes and not dry_run:
        if not yes:
            preview = ["Setup would make these changes:", *_changes(report, in_full=False), *_left_alone(report)]
            session.confirm(preview, "`--dry-run` shows the text in full, and `cortex uninstall` takes it back.")
        report = installer.apply(paths, options, session.client)
        closing = [line for found in report.found for line in sources_views.found(found)]
        closing += [] if report.skipped else _after_setup(connected, service)
    _show(session, report, closing, dry_run=dry_run, agents=connected, service=service)


@click.command(cls=Command)
@click.option("--purge-data", is_flag=True, help="Also delete the palace and its backups, for good.")
@_dry_run_option
@yes_option
def uninstall(session: CliSession, purge_data: bool, dry_run: bool, yes: bool) -> None:
    """Take back what `setup` changed, and stop the daemon.

    Your own edits, your instruction files and the palace stay. It exits with 1 if it had to leave a file alone.
    """
    from cortexd.install import uninstaller

    paths = PalacePaths()
    report, removal = uninstaller.preview(paths, purge=purge_data), uninstaller.package_removal()
    if report.changes and not (yes or dry_run):
        session.confirm([*_changes(report, in_full=False), *_left_alone(report)])
    if not dry_run:
        report = uninstaller.apply(paths, purge=purge_data)
    closing = [] if report.changes or report.skipped else ["There is nothing to take back."]
    if dry_run:
        closing.append("This was a dry run: nothing was changed.")
    elif not report.skipped:
        if os.path.exists(paths.store):
            closing.append(f"Your memories stay in {short_path(paths.data)}. `--purge-data` deletes them.")
        closing.append(f"Restart your agents. To remove the package: {removal}")
    _show(session, report, closing, dry_run=dry_run, package_removal=removal)
