"""The socket's methods for errors, fixes and rules. Each docstring is that method's entry in docs/socket.md."""

import secrets

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.paths import printable
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Count, Files, FixText, Name, Path, RuleText, Text
from cortexd.evolution import review, service
from cortexd.evolution.learning import Sighting
from cortexd.evolution.signatures.episodes import Action, Step, storable
from cortexd.identity import loaded_files, promotion, slimming
from cortexd.wire import Outcome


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
    told = service.Told(error, command, cause, fix, named, conversation, did_not_help, by_agent)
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
    outcome: Outcome = "passed",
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
    action = storable(Action(command or "", printable(file or ""), before, after))
    step = Step(id or secrets.token_hex(8), action, outcome, output)
    return service.observe(call.palace, Sighting(step, conversation, agent, cwd and printable(cwd)))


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


@method("write")
def promote(
    call: Call,
    pattern: Name,
    to: Path | None = None,
    text: RuleText | None = None,
    force: bool = False,
    dry_run: bool = False,
    cwd: Path | None = None,
) -> wire.RuleChange:
    """Writes a pattern's rule, or `text`, into the file `to` or the instruction file of `cwd`. Ask the user first."""
    return promotion.promote(call.palace, pattern, promotion.Wish(to, text, force), cwd, dry_run=dry_run)


@method("write")
def demote(call: Call, rule: Name, dry_run: bool = False, cwd: Path | None = None) -> wire.RuleChange:
    """Takes a rule out of its file, and dismisses its pattern. A rule has its pattern's id."""
    return promotion.demote(call.palace, rule, cwd, dry_run=dry_run)


@method("write")
def dismiss(call: Call, pattern: Name) -> wire.Changed:
    """Stops proposing a pattern as a rule. Its fix is still offered."""
    return service.dismiss(call.palace, pattern)


@method("read")
def identity(call: Call, cwd: Path | None = None) -> wire.Instructions:
    """The instruction files that agents load in `cwd`, imports included, against the budget in lines."""
    return loaded_files.describe(loaded_files.find(call.palace.places, cwd), call.palace.settings.identity.budget_lines)


@method("long")
def identity_slim(
    call: Call, apply: bool = False, files: Files | None = None, plan: Name | None = None, cwd: Path | None = None
) -> wire.Slimmed:
    """Proposes what to move out of the instruction files, or out of these `files`, and with `apply` moves it.

    Given the `plan` of a proposal, it refuses if a file has changed since.
    """
    return slimming.slim(call.palace, call.caller, cwd, files or (), apply=apply, plan=plan)
