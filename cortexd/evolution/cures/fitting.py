"""Whether a known fix fits the command, folder and file of a new failure, and what it then says to run."""

import os
import re
from typing import NamedTuple

from cortexd.evolution.cures import blame, causes
from cortexd.evolution.cures.invocation import Invocation
from cortexd.evolution.cures.rewrite import (
    OUTSIDE_THE_SANDBOX,
    Relocation,
    Rewrite,
    moved,
    substitution_in,
    with_command,
)
from cortexd.evolution.signatures.missing import missing_in, missing_program
from cortexd.evolution.signatures.output import ErrorReport, is_labelled
from cortexd.text import destructive
from cortexd.text.shell.effects import is_runner
from cortexd.text.shell.runs import pipelines


class Circumstances(NamedTuple):
    report: ErrorReport
    run: Invocation | None = None
    root: str | None = None
    """The top folder of the checkout, if the folder of the run is known."""

    @classmethod
    def of(cls, report: ErrorReport, line: str, output: str = "") -> "Circumstances":
        parsed = pipelines(line, "/")
        return cls(report, blame.failed_in(parsed, output, report)[1] if parsed else None)

    @property
    def command(self) -> str:
        return self.run.source if self.run else ""


def _is_same_file(one: str, other: str) -> bool:
    short, long = sorted((one.removeprefix("./"), other.removeprefix("./")), key=len)
    return f"/{long}".endswith(f"/{short}")


def advice(fix: str, edited: str, command: str, failure: Circumstances) -> str | None:
    """The fix as it applies to a failure whose error it matches. `command` is the one that it was found for."""
    report, run = failure.report, failure.run
    if (change := substitution_in(fix)) and run:
        if isinstance(change, Relocation) and not failure.root:
            return fix
        if instead := change.applied(run, failure.root or ""):
            return with_command(fix, instead)
        is_inside = isinstance(change, Rewrite) and change.old[0] not in run.words and change.old[0] in report.text
        return fix if is_inside else None
    if run and (
        run.is_unconfined if fix.lower() == OUTSIDE_THE_SANDBOX else "`git add " in fix and run.program != "git"
    ):
        return None
    is_same_command = not (run and command) or failure.command == command
    if report.is_vague:
        return fix if is_same_command else None
    if any(map(causes.is_source, files := edited.splitlines())):
        is_there = any(_is_same_file(file, report.file) for file in files) if report.file else is_same_command
        return fix if is_there else None
    return fix


def _is_below_its_path(failure: Circumstances) -> bool:
    """Whether a command was given a path from the top folder, while it ran in a folder on that very path."""
    if not (failure.run and failure.root and causes.is_about_something_missing(failure.report.text)):
        return False
    first = os.path.relpath(failure.run.folder, failure.root).split("/")[:2]
    return first[0] not in (".", "..") and bool(
        re.search(rf"""[\s'"`](?:\./)?{re.escape("/".join(first))}\b""", failure.report.text)
    )


def _folder_meant(folder: str, root: str) -> str:
    """The top folder, or the one that a failed `cd` named from there."""
    below = os.path.relpath(folder, root)
    start = "/".join(below.split("/")[:2])
    _, again, rest = below.partition(f"/{start}")
    return os.path.join(root, start + rest) if again else root


def _checks_formatting(failure: Circumstances) -> bool:
    is_formatter = failure.run and causes.is_a_formatter(failure.run.source)
    return bool(is_formatter and not any(map(is_labelled, failure.report.lines)))


def _lacks_a_tool(failure: Circumstances) -> bool:
    program = missing_program(failure.report.lines[0])
    return bool(program and failure.run and program not in failure.run.words)


def _lacks_its_environment(error: str) -> bool:
    thing = missing_in(error.partition("\n")[0])
    return thing is not None and thing.sort != "name"


def may_go_by_the_command(failure: Circumstances) -> bool:
    return _is_below_its_path(failure) or _checks_formatting(failure) or _lacks_its_environment(failure.report.text)


def advice_by_the_command(fix: str, error: str, failure: Circumstances) -> str | None:
    """A learned fix that holds for a failure with another message: a folder, runner, formatter or install."""
    run, change, commands = failure.run, substitution_in(fix), destructive.commands_in(fix)
    if run is None:
        return None
    if isinstance(change, Relocation):
        is_lost = failure.root and _is_below_its_path(failure)
        return with_command(fix, moved(run, _folder_meant(run.folder, failure.root or ""))) if is_lost else None
    if isinstance(change, Rewrite):
        fits = change.only_wraps and not commands and all(map(_lacks_its_environment, (error, failure.report.text)))
        return with_command(fix, instead) if fits and (instead := change.applied(run, "")) else None
    if len(commands) != 1:
        return None
    words = commands[0].split()
    if causes.only_tidies(fix):
        return fix if _checks_formatting(failure) and words[: len(run.head)] == run.head else None
    installs_all = len(words) == 2 and causes.INSTALLS.search(commands[0]) and causes.is_about_something_missing(error)
    return (
        fix if installs_all and words[0] == run.program and is_runner(run.program) and _lacks_a_tool(failure) else None
    )
