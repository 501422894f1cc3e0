"""Methods for errors and their fixes."""

import secrets

from cortexd import wire
from cortexd.agents.event import ToolAction, ToolStep, masked_action
from cortexd.common.errors import CortexError
from cortexd.common.paths import printable
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Count, Files, FixText, Name, Path, Text
from cortexd.evolution import review, service
from cortexd.transcripts.steps import ObservedStep


@method("write")
def evolve(
    call: Call,
    error: Text,
    command: Text | None = None,
    cause: FixText | None = None,
    fix: FixText | None = None,
    files: Files | None = None,
    conversation: Name | None = None,
    did_not_help: bool = False,
    by_agent: bool = False,
    wing: Name | None = None,
    cwd: Path | None = None,
) -> wire.Evolved:
    """Logs one occurrence of an error, and files it under a pattern.

    With `did_not_help`, `fix` loses confidence, or else the fix that would be offered does. A fix that is given
    `by_agent` stays in its project unless it is a general command, and is never offered if it destroys something.
    """
    named = [*map(printable, files or ())]
    told = service.ErrorSubmission(error, command, cause, fix, named, conversation, did_not_help, by_agent)
    return service.evolve(call.palace, told, wing, cwd)


@method("read")
def fix(
    call: Call, error: Text, command: Text | None = None, wing: Name | None = None, cwd: Path | None = None
) -> wire.Fixes:
    """The known fixes for an error, best first, or none when unsure. It stores nothing, and runs nothing."""
    return service.known_fixes(call.palace, error, command, service.wing_for(call.palace, wing, cwd))


@method("write")
def observe(
    call: Call,
    conversation: Name,
    command: Text | None = None,
    file: Path | None = None,
    outcome: wire.Outcome = "passed",
    output: Text = "",
    before: Text = "",
    after: Text = "",
    id: Name | None = None,
    agent: Name | None = None,
    cwd: Path | None = None,
) -> wire.Observed:
    """Tells of one step of an agent: a `command` with its `output`, or an edit of a `file` from `before` to `after`.

    Fixes are learned from fail, change, pass. For a failure, `matches` are the fixes to offer. With the `id` that
    the transcript gives the tool call, a step counts once. `agent` keeps a subagent's steps apart.
    """
    if bool(command and command.strip()) == bool(file):
        raise CortexError("invalid", "Give exactly one of: a command that was run, and a file that was edited.")
    action = masked_action(ToolAction(command or "", printable(file or ""), before, after))
    step = ToolStep(id or secrets.token_hex(8), action, outcome, output or None)
    return service.observe(call.palace, ObservedStep(step, conversation, agent, cwd and printable(cwd)))


@method("read")
def evolve_review(
    call: Call,
    wing: Name | None = None,
    state: wire.PatternState | None = None,
    limit: Count | None = None,
    offset: Count = 0,
) -> wire.Review:
    """All patterns or those in a `state`, those of the most conversations first.

    `ready` are the ones among them that can become rules. `counts` has the number in each state.
    """
    page = slice(offset, None if limit is None else offset + limit)
    with call.palace.store.read() as db:
        return review.review(db, wing, call.palace.settings.evolution, state, page)
