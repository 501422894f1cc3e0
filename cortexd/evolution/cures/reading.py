"""Reads one finished tool call: which of its commands passed, which failed, and with what error."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from cortexd.agents.event import ToolAction, ToolStep
from cortexd.evolution.cures import blame
from cortexd.evolution.cures.invocation import Invocation
from cortexd.evolution.signatures import verdict
from cortexd.evolution.signatures.output import ErrorReport, report_of
from cortexd.text.shell.effects import does_work, effect_of
from cortexd.text.shell.runs import Pipeline, pipelines
from cortexd.wire import Outcome

_SHOWS_NO_TEXT = frozenset("df du ls ps stat tree wc".split())
_KEEPS_THE_END = frozenset("cat tail tee".split())


class Setting(NamedTuple):
    """Where and when a step was taken."""

    folder: str
    root: str | None
    """The top folder of the checkout, if there is one."""
    wing: str
    time: int
    is_routine: Callable[[str], bool]


@dataclass
class Failure:
    run: Invocation
    report: ErrorReport
    is_hidden: bool = False
    """Whether only its output shows that it failed, which a pipe may have cut."""


@dataclass
class CallReading:
    ran: list[tuple[Invocation, bool]] = field(default_factory=list)
    """The commands before the failure, or all, each with whether it is known to have passed."""
    failure: Failure | None = None

    @property
    def runs(self) -> list[Invocation]:
        return [*(run for run, _ in self.ran), *([self.failure.run] if self.failure else [])]

    @property
    def is_a_clean_run(self) -> bool:
        """Whether all the output is that of commands that ran something and passed."""
        working = [has_passed and run.effect != "shows" for run, has_passed in self.ran if run.effect != "nothing"]
        return not self.failure and bool(working) and all(working)


def _shows_a_file(pipeline: Pipeline, line: list[Pipeline]) -> bool:
    """Whether a command prints stored text, other than what this very line has just written."""
    written = {output.partition(" ")[2] for one in line for output in one.head.outputs}
    head = pipeline.head
    is_listing = head.program in _SHOWS_NO_TEXT or "status" in head.texts[1:3]
    return effect_of(head) == "shows" and not is_listing and written.isdisjoint(head.texts)


def _shows_the_end(pipeline: Pipeline, output: str) -> bool:
    for stage in pipeline.filters:
        limit = stage.texts[-1].lstrip("-n")
        is_short = stage.program == "head" and output.count("\n") + 1 < (int(limit[:6]) if limit.isdecimal() else 10)
        if not (is_short or stage.program in _KEEPS_THE_END):
            return False
    return pipeline.stages[-1].joint != "&"


def _hidden_outcome(line: list[Pipeline], output: str | None, is_routine: Callable[[str], bool]) -> Outcome:
    hidden = [one for one in line if not one.decides_status and does_work(effect_of(one.head))]
    if output is None or not hidden or any(_shows_a_file(one, line) for one in line):
        return "unknown"
    shows_the_end = all(_shows_the_end(one, output) for one in hidden)
    shows_errors = all(one.head.merges_errors and one.filters for one in hidden)
    return verdict.outcome_in(output, is_routine, shows_the_end=shows_the_end, shows_errors=shows_errors)


def _outcome_without_a_code(line: list[Pipeline], output: str | None, is_routine: Callable[[str], bool]) -> Outcome:
    """A failure, if the output plainly shows one. Its silence proves no pass."""
    if (
        not output
        or not any(does_work(effect_of(one.head)) for one in line)
        or any(_shows_a_file(one, line) for one in line)
    ):
        return "unknown"
    return (
        "failed"
        if verdict.outcome_in(output, is_routine, shows_the_end=True, shows_errors=True) == "failed"
        else "unknown"
    )


def read_call(step: ToolStep, action: ToolAction, setting: Setting) -> CallReading:
    call = _read(step, action, setting)
    for run in call.runs:
        run.is_unconfined = action.is_unconfined
    return call


def _read(step: ToolStep, action: ToolAction, setting: Setting) -> CallReading:
    output, folder, is_routine = step.output or "", setting.folder, setting.is_routine
    if action.is_tool:
        run = Invocation.of_tool(action.command, folder)
        if step.outcome == "passed" or not output:
            return CallReading([(run, step.outcome == "passed")])
        return CallReading(failure=Failure(run, ErrorReport(report_of(output).lines, is_pasted=True)))
    line = pipelines(action.command, folder, setting.root or "")
    # What runs while the work is put aside says nothing about the work.
    if not line or (step.outcome != "failed" and "stash pop" in action.command and "rebase" not in action.command):
        return CallReading()
    judge = _hidden_outcome if step.outcome == "passed" else _outcome_without_a_code
    hidden = judge(line, step.output, is_routine) if step.outcome in ("passed", "unknown") else "unknown"
    if "failed" in (step.outcome, hidden):
        report = report_of(output, action.command, is_routine)
        suspects = (
            line
            if step.outcome != "passed"
            else line[: max(at for at, one in enumerate(line) if not one.decides_status) + 1]
        )
        at, run = blame.failed_in(suspects, output, report)
        failure = Failure(run, report, is_hidden=hidden == "failed") if report.lines else None
        return CallReading([(Invocation.of(one), False) for one in line[:at]], failure)
    ran = []
    for one in line:
        has_passed = step.outcome == "passed" and (one.decides_status or hidden == "passed")
        ran.append((Invocation.of(one), has_passed))
        if step.outcome == "passed" and effect_of(one.head) == "shows":  # any of its stages may be the one that counts
            ran += ((Invocation.of(one, stage), True) for stage in one.filters)
    return CallReading(ran)
