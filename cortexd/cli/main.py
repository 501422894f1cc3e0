"""`cortex`: the command table, and what happens when a command fails."""

import os
import sys
from itertools import pairwise, takewhile

import click

from cortexd.cli import output
from cortexd.cli.commands import (
    about,
    context,
    daemon,
    dmn,
    evolution,
    facts,
    forgetting,
    guards,
    history,
    identity,
    install,
    mcp,
    memories,
    review,
    search,
    sources,
    sync,
    team,
    transfer,
    web,
    wings,
)
from cortexd.cli.framework import CliSession, Group
from cortexd.common.errors import CortexError
from cortexd.common.version import __version__

_FAILED = 1
_BAD_USAGE = 2
_INTERRUPTED = 130


# `cortex --help` lists them in this order.
_COMMANDS_BY_TASK = {
    "Everyday": [
        *(search.search, memories.add, about.about, evolution.fix),
        *(context.context, daemon.status, history.undo, web.serve),
    ],
    "Steer what agents are told": [review.review, context.told, review.dismiss, context.recent],
    "Set up": [install.setup, sources.init, install.uninstall, daemon.completion, team.team],
    "Choose what is read": [
        *(sources.watch, sources.mine, sources.remine, sources.sources),
        *(sources.unwatch, sources.pause, sources.resume),
    ],
    "Browse and edit memories": [
        *(search.get, search.list_drawers, memories.pin, memories.unpin, forgetting.forget),
        *(memories.memory, memories.diary, facts.kg, wings.wing),
    ],
    "Teach fixes and rules": [
        *(evolution.evolve, evolution.evolve_review),
        *(identity.promote, identity.demote, identity.identity, guards.guard),
    ],
    "Back up and move": [
        *(history.history, history.backup, history.rollback),
        *(transfer.export, transfer.import_file, sync.sync),
    ],
    "Maintain": [dmn.report, dmn.dmn, daemon.health, daemon.daemon],
    "Run by agents": [context.hook, mcp.mcp],
}


class _GroupedByTask(Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for task, commands in _COMMANDS_BY_TASK.items():
            with formatter.section(task):
                formatter.write_dl([(str(one.name).ljust(width), one.get_short_help_str(100)) for one in commands])


@click.group(
    cls=_GroupedByTask,
    invoke_without_command=True,
    context_settings={"max_content_width": 100},
    commands=[command for commands in _COMMANDS_BY_TASK.values() for command in commands],
)
@click.version_option(__version__, prog_name="cortex", message="%(prog)s %(version)s")
@click.pass_context
def cortex(ctx: click.Context) -> None:
    """Long-term memory for AI coding agents. With no command, shows the dashboard.

    \b
    cortex setup                        connect your agents
    cortex init ~/notes                 watch a folder
    cortex search "why did we drop X?"  ask
    cortex add "We decided to ..."      remember
    cortex serve                        look at it all in a browser

    The daemon starts by itself when needed. Exit status: 0 done, 1 failed, 2 bad usage.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(daemon.status)


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and os.environ.get("PYTHONUTF8") != "1":
        # Arguments and paths are UTF-8 too, and only a fresh interpreter can be told so.
        os.execve(sys.executable, sys.orig_argv, {**os.environ, "PYTHONUTF8": "1"})
    output.use_utf8()
    sys.exit(_run(sys.argv[1:]))


def cut_short(arguments: list[str], error: KeyboardInterrupt | OSError) -> int:
    if isinstance(error, OSError):
        return _fail(arguments, "storage", str(error), _FAILED)
    return _fail(arguments, "unavailable", "Interrupted. Work that the daemon has begun goes on.", _INTERRUPTED)


def _run(arguments: list[str]) -> int:
    try:
        session = CliSession()
        try:
            return _dispatch(arguments, session)
        finally:
            session.progress.close()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        return _fail(arguments, "invalid", f"Give a command.\n\n{error.format_message()}", _BAD_USAGE)
    except click.UsageError as error:
        hint = f"\nTry `{error.ctx.command_path} --help`." if error.ctx else ""
        return _fail(arguments, "invalid", error.format_message() + hint, _BAD_USAGE)
    except click.ClickException as error:
        return _fail(arguments, "invalid", error.format_message(), _FAILED)
    except CortexError as error:
        return _fail(arguments, error.reason, error.message, _BAD_USAGE if error.reason == "invalid" else _FAILED)


def _dispatch(arguments: list[str], session: CliSession) -> int:
    if "_CORTEX_COMPLETE" in os.environ:
        cortex.main(arguments, "cortex", obj=session)
    with cortex.make_context("cortex", list(arguments), obj=session) as ctx:
        cortex.invoke(ctx)
    return 0


def _fail(arguments: list[str], reason: str, message: str, status: int) -> int:
    # Read from the words themselves: a usage error stops the parser before it has seen them all.
    options = list(takewhile(lambda word: word != "--", arguments))
    if {"--json", "--format=json"} & set(options) or ("--format", "json") in pairwise(options):
        output.print_json({"error": {"reason": reason, "message": message}})
    click.echo(f"{output.styled('Error:', fg='red', bold=True)} {output.safe(message)}", err=True)
    return status
