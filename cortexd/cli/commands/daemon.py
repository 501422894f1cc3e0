"""Commands that inspect and control the daemon."""

import json
from collections import deque
from contextlib import suppress
from typing import Any

import click

from cortexd.cli.framework import CliSession, Command, Group
from cortexd.cli.output import short_path
from cortexd.cli.views import daemon as daemon_views
from cortexd.client.api import Client
from cortexd.common import team_link
from cortexd.common.paths import PalacePaths


@click.command(cls=Command)
def status(session: CliSession) -> None:
    """Show the dashboard: wings, sources, index and schedule."""
    session.show(session.client.status(), daemon_views.render)


@click.command(cls=Command)
@click.option("--repair", is_flag=True, help="Mend what can be mended. Whatever is damaged is set aside, not deleted.")
def health(session: CliSession, repair: bool) -> None:
    """Check the palace and each agent's hook; exit with 1 if something is wrong."""
    result = session.client.health(repair=repair)
    if team_link.read(paths := PalacePaths()):  # a team's daemon cannot see the agents on this machine
        from cortexd.agents.health import checks

        result["checks"] += checks(paths)
        result["ok"] &= all(check["ok"] for check in result["checks"])
    session.show(result, daemon_views.health)
    if not result["ok"]:
        raise click.exceptions.Exit(1)


@click.group(cls=Group)
def daemon() -> None:
    """Start, stop, restart or reload the daemon, or read its log."""


def _start(session: CliSession) -> None:
    from cortexd.client import launcher

    started = launcher.ensure_running(PalacePaths())
    identity = Client(team=False).ping()
    message = f"The daemon is {'now' if started else 'already'} running (pid {identity['pid']})."
    session.show({**identity, "started": started}, lambda _: [message])


@daemon.command()
def start(session: CliSession) -> None:
    """Start the daemon in the background, unless it is running."""
    _start(session)


@daemon.command()
def stop(session: CliSession) -> None:
    """Stop the daemon, and return once it is gone."""
    from cortexd.client import launcher

    pid = launcher.stop(PalacePaths())
    message = f"Stopped the daemon (pid {pid})." if pid else "No daemon was running."
    session.show({"stopped": pid is not None, "pid": pid}, lambda _: [message])


@daemon.command()
def restart(session: CliSession) -> None:
    """Stop the daemon and start it again."""
    from cortexd.client import launcher

    launcher.stop(PalacePaths())
    _start(session)


@daemon.command()
def reload(session: CliSession) -> None:
    """Read the config again. A broken file changes nothing."""
    result = session.client.reload()
    changes = f"Changed: {', '.join(result['changed'])}." if result["changed"] else "Nothing changed."
    session.show(result, lambda _: [f"Read {short_path(result['config'])}. {changes}"])


@daemon.command()
@click.option("--lines", "-n", type=click.IntRange(1, 100_000), default=50, show_default=True, help="How many entries.")
def logs(session: CliSession, lines: int) -> None:
    """Show the end of the daemon's log."""
    path = PalacePaths().log
    entries: deque[dict[str, Any]] = deque(maxlen=lines)
    for name in (f"{path}.1", path):
        with suppress(FileNotFoundError), open(name, "rb") as file:
            for line in file:
                with suppress(ValueError):  # cut short by a crash
                    entries.append(json.loads(line))
    session.show({"path": path, "entries": list(entries)}, daemon_views.log_lines)


@click.command(cls=Command)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(session: CliSession, shell: str) -> None:
    """Print the script that gives a shell tab completion.

    \b
    bash, in ~/.bashrc:  eval "$(cortex completion bash)"
    zsh, in ~/.zshrc:    eval "$(cortex completion zsh)"
    fish:                cortex completion fish > ~/.config/fish/completions/cortex.fish
    """
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    script = completer(click.get_current_context().find_root().command, {}, "cortex", "_CORTEX_COMPLETE").source()
    session.show({"shell": shell, "script": script}, lambda _: [script])
