"""What an agent did, from the tool calls in its transcript. No I/O."""

import re
from dataclasses import dataclass

from cortexd.agents.event import Step

LINE_CHARS = 500
END_CHARS = 20_000


@dataclass(frozen=True)
class Sighting:
    """A step that is told live. One that is told late has its own `time`, and nobody is offered a fix for it."""

    step: Step
    conversation: str
    agent: str | None
    folder: str | None
    project: str | None = None
    """A folder of the project that it belongs to, if that is not `folder`."""
    time: int | None = None
    offering: bool = True
    wing: str | None = None
    """If it is not that of the project."""
    only_counts: bool = False
    """Nothing new is learned from it."""


def both_ends(output: str) -> str:
    """Compilers put the cause first, and runtimes last. Of the middle, only lines that tell of an error stay."""
    if len(output) <= 3 * END_CHARS:
        return output
    lines = output.split("\n")
    head, tail = output[:END_CHARS].count("\n"), output[-END_CHARS:].count("\n")
    middle = (line[:LINE_CHARS] for line in lines[head : len(lines) - tail] if re.search("rror|RROR|atal|xcept", line))
    return "\n".join([*lines[:head], "\n".join(middle)[:END_CHARS], *lines[len(lines) - tail :]])
