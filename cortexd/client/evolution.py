"""The methods of `Client` for errors, fixes and the instruction files."""

from collections.abc import Sequence
from typing import TypedDict, Unpack, cast

from cortexd import wire
from cortexd.agents import environment
from cortexd.client.base import AnyPath, Caller, here


class _Occurrence(TypedDict, total=False):
    command: str | None
    cause: str | None
    fix: str | None
    files: Sequence[AnyPath] | None
    conversation: str | None
    did_not_help: bool
    by_agent: bool | None
    wing: str | None


class _Step(TypedDict, total=False):
    command: str | None
    file: AnyPath | None
    outcome: wire.Outcome
    output: str
    before: str
    after: str
    id: str | None
    agent: str | None


class EvolutionCalls(Caller):
    def evolve(self, error: str, *, cwd: AnyPath | None = None, **occurrence: Unpack[_Occurrence]) -> wire.Evolved:
        """Logs one occurrence of an error, with its fix if that is known. In an agent's shell it is `by_agent`."""
        occurrence.setdefault("by_agent", environment.is_run_by_an_agent() or None)
        return cast(wire.Evolved, self.call("evolve", error=error, cwd=here(cwd), **occurrence))

    def fix(
        self, error: str, *, command: str | None = None, wing: str | None = None, cwd: AnyPath | None = None
    ) -> wire.Fixes:
        """The known fixes for an error, best first, or none when unsure."""
        return cast(wire.Fixes, self.call("fix", error=error, command=command, wing=wing, cwd=here(cwd)))

    def observe(self, conversation: str, *, cwd: AnyPath | None = None, **step: Unpack[_Step]) -> wire.Observed:
        """Tells of a command that an agent ran, or of a file that it edited, so that fixes are learned."""
        return cast(wire.Observed, self.call("observe", conversation=conversation, cwd=here(cwd), **step))

    def evolve_review(
        self,
        *,
        wing: str | None = None,
        state: wire.PatternState | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> wire.Review:
        """All patterns, and the ones that are ready to become rules."""
        return cast(wire.Review, self.call("evolve_review", wing=wing, state=state, limit=limit, offset=offset))

    def promote(
        self,
        pattern: str,
        *,
        to: AnyPath | None = None,
        text: str | None = None,
        force: bool = False,
        dry_run: bool = False,
        cwd: AnyPath | None = None,
    ) -> wire.RuleChange:
        """Writes a pattern's rule into an instruction file. It does not ask; `dry_run` gives the diff to show."""
        result = self.call("promote", pattern=pattern, to=to, text=text, force=force, dry_run=dry_run, cwd=here(cwd))
        return cast(wire.RuleChange, result)

    def demote(self, rule: str, *, dry_run: bool = False, cwd: AnyPath | None = None) -> wire.RuleChange:
        """Takes a rule out of its file."""
        return cast(wire.RuleChange, self.call("demote", rule=rule, dry_run=dry_run, cwd=here(cwd)))

    def dismiss(self, pattern: str) -> wire.Changed:
        """Stops proposing a pattern as a rule."""
        return cast(wire.Changed, self.call("dismiss", pattern=pattern))

    def identity(self, *, cwd: AnyPath | None = None) -> wire.Instructions:
        """The instruction files that agents load in a folder, against the budget."""
        return cast(wire.Instructions, self.call("identity", cwd=here(cwd)))

    def identity_slim(
        self,
        *,
        apply: bool = False,
        files: Sequence[AnyPath] | None = None,
        plan: str | None = None,
        cwd: AnyPath | None = None,
    ) -> wire.Slimmed:
        """Proposes what to move out of the instruction files, and with `apply` moves it."""
        return cast(wire.Slimmed, self.call("identity_slim", apply=apply, files=files, plan=plan, cwd=here(cwd)))
