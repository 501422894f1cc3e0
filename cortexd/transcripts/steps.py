"""A tool call as the learning of fixes takes it. No I/O."""

import re
from dataclasses import dataclass

from cortexd.agents.event import ToolStep
from cortexd.common.cleaning import clean

LINE_CHARS = 500
END_CHARS = 20_000


@dataclass(frozen=True)
class ObservedStep:
    """A step that a hook or `observe` reports. A late one has its own `time`, and gets no fix offered."""

    step: ToolStep
    conversation: str
    agent: str | None
    folder: str | None
    project: str | None = None
    """A folder of the project that it belongs to, if that is not `folder`."""
    time: int | None = None
    offering: bool = True
    wing: str | None = None
    """The wing to file the step under, if that is not its project's."""
    only_counts: bool = False
    """Whether to count the step against known fixes only, and learn no new one."""
    root: str | None = None
    """The top folder of its checkout, where the disk cannot be asked."""


def with_kept_output(step: ToolStep) -> ToolStep:
    keep = (lambda output: both_ends(clean(output))) if step.outcome == "failed" else output_to_keep
    return step._replace(output=step.output and keep(step.output))


def output_to_keep(output: str) -> str:
    """A passing run's output, unmasked while it is short: few are read, and those are masked then."""
    return output if len(output) <= 3 * END_CHARS else both_ends(clean(output))


def both_ends(output: str) -> str:
    """Shortens long output to its start, its end and the error lines between: the cause is at either end."""
    if len(output) <= 3 * END_CHARS:
        return output
    lines = output.split("\n")
    head, tail = output[:END_CHARS].count("\n"), output[-END_CHARS:].count("\n")
    middle = (line[:LINE_CHARS] for line in lines[head : len(lines) - tail] if re.search("rror|RROR|atal|xcept", line))
    return "\n".join([*lines[:head], "\n".join(middle)[:END_CHARS], *lines[len(lines) - tail :]])
