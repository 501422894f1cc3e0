"""Methods for instruction files and the rules in them."""

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.daemon.call import Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Files, Name, Path, RuleText
from cortexd.guards import promotion as guard_promotion
from cortexd.identity import loaded_files, promotion, slimming


@method("write")
def promote(
    call: Call,
    pattern: Name,
    to: Path | None = None,
    text: RuleText | None = None,
    force: bool = False,
    dry_run: bool = False,
    cwd: Path | None = None,
    guard: bool = False,
    command: RuleText | None = None,
) -> wire.Promoted:
    """Writes a pattern, a memory or `text` into the file `to` or the instruction file of `cwd`. Ask the user first.

    With `guard`, a pattern or a memory becomes a guard instead: on `command`, or else on the one that it warns of.
    `text` rewords a rule that is in its file. Over a team's port, a `dry_run` with no path gives just the `text`.
    """
    if (guard and to) or (command and not guard):
        raise CortexError("invalid", "--to is for a rule in a file, and --command for --guard. Leave one out.")
    if guard:
        return guard_promotion.promote(call.palace, pattern, command, text, dry_run=dry_run)
    options = promotion.PromotionOptions(to, text, force)
    return promotion.promote(call.palace, pattern, options, cwd, dry_run=dry_run)


@method("write")
def demote(call: Call, rule: Name, dry_run: bool = False, cwd: Path | None = None) -> wire.RuleChange:
    """Takes a rule out of its file, and dismisses its pattern or memory, whose id it has."""
    return promotion.demote(call.palace, rule, cwd, dry_run=dry_run)


@method("read")
def identity(call: Call, cwd: Path | None = None) -> wire.Instructions:
    """The instruction files that agents load in `cwd`, imports included, against the budget in lines."""
    return loaded_files.describe(loaded_files.find(call.palace.paths, cwd), call.palace.settings.identity.budget_lines)


@method("long")
def identity_slim(
    call: Call, apply: bool = False, files: Files | None = None, plan: Name | None = None, cwd: Path | None = None
) -> wire.Slimmed:
    """Proposes what to move out of the instruction files, or out of these `files`, and with `apply` moves it.

    Given the `plan` of a proposal, it refuses if a file has changed since.
    """
    return slimming.slim(call.palace, call.caller, cwd, files or (), apply=apply, plan=plan)
