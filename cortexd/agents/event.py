"""The one form of a hook event, whichever agent sent it. No I/O."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from cortexd.agents.base import Agent
from cortexd.common.cleaning import clean
from cortexd.common.masking.files import holds_credentials
from cortexd.common.phrases import excerpt
from cortexd.wire import Outcome, Voice

Moment = Literal["start", "delegation", "prompt", "call", "step", "pause", "end"]
_COMMAND_CHARS = 2000
QUOTED_CHARS = 120


@dataclass(frozen=True)
class ToolAction:
    """A command, or an edit of a file. With neither it is work that cannot be seen, such as a subagent's."""

    command: str = ""
    file: str = ""
    before: str = ""
    after: str = ""
    is_tool: bool = False
    """Whether `command` is the call of another tool: its name and its arguments, one a line."""
    is_unconfined: bool = False
    """Whether the command ran outside the agent's sandbox."""


class ToolStep(NamedTuple):
    """One tool call, or its outcome. A transcript reports them as two steps with one id."""

    id: str
    action: ToolAction | None = None
    outcome: Outcome | None = None
    output: str | None = None
    """None if it is not known. For a refused call, it is the tool's own complaint, and never a denial."""
    task: str | None = None
    """The id under which the command goes on in the background. Its outcome comes as a step with that id."""
    is_anonymous: bool = False
    """Whether the call has another id in a hook event than in the transcript."""


def masked_action(action: ToolAction) -> ToolAction:
    """An action with its secrets masked, and of an edit only the lines that differ."""
    before, after = (clean(text).split("\n") for text in (action.before, action.after))
    removed, added = (
        excerpt("\n".join(line for line in ours if line not in theirs), QUOTED_CHARS)
        for ours, theirs in ((before, set(after)), (after, set(before)))
    )
    if holds_credentials(action.file):
        removed = added = ""
    command, file = (clean(text)[:_COMMAND_CHARS] for text in (action.command, action.file))
    return replace(action, command=command, file=file, before=removed, after=added)


@dataclass(frozen=True)
class HookEvent:
    agent: Agent
    moment: Moment
    conversation: str
    subagent: str | None
    """The id of a subagent, which has a context of its own."""
    folder: str | None
    project: str | None
    """The repository around `folder`, if the hook ran on another machine."""
    transcript: str | None
    voice: Voice
    text: str
    """The prompt, or the agent's answer."""
    is_headless: bool
    step: ToolStep | None
    can_hear: bool
    """Whether the agent takes text in answer to this event."""
    is_new: bool
    """Whether a conversation starts here, though its first prompt may have come before."""
    wipes_context: bool
    command: str = ""
    """The shell line that is about to run, unmasked."""
    file: str | None = None
    """The file that is about to be edited, or just was."""
    output_file: str | None = None
    """The file that holds the output of `step`, for a command that ran in the background."""
    answers: tuple[str, ...] = ()
    """What the user typed in answer to the agent's questions."""
