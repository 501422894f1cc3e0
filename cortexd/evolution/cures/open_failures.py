"""Follows what an agent does after a failure, and tells when and how the failure ends.

| Then                                      | after changes                           | after none |
|-------------------------------------------|-----------------------------------------|------------|
| the same command passes                   | cured                                   | flaky      |
| another with the same purpose passes      | cured, if the error blamed the command  | cured      |
| the same command fails in the same way    | persisted: they were not the fix        | repeated   |
| the same command fails in another way     | cured by them, if in the end it passes  | dropped    |

A fault of the network that passes is flaky, whatever came between.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Literal, NamedTuple

from cortexd.agents.event import ToolAction, ToolStep
from cortexd.evolution.cures import causes, substitution
from cortexd.evolution.cures.episode import MAX_CHANGES, Episode
from cortexd.evolution.cures.invocation import Invocation
from cortexd.evolution.cures.reading import CallReading, Failure, Setting, read_call
from cortexd.evolution.cures.rewrite import OUTSIDE_THE_SANDBOX, Relocation, Rewrite
from cortexd.evolution.signatures.fix_text import FixText
from cortexd.evolution.signatures.matching import match
from cortexd.evolution.signatures.messages import identity
from cortexd.evolution.signatures.missing import missing_program
from cortexd.evolution.signatures.output import MAX_MESSAGES, ErrorReport

LONGEST_SECONDS = 4 * 3600
_COMMANDS_UNTIL_A_SUBSTITUTE = 10
_MAX_EPISODES = 10
_IDS_KEPT = 50


class EpisodeEvent(NamedTuple):
    kind: Literal["failed", "repeated", "persisted", "cured", "flaky"]
    episode: Episode
    report: ErrorReport


@dataclass
class OpenFailures:
    """The failures of one conversation that have not passed yet, and its unfinished tool calls."""

    episodes: list[Episode] = field(default_factory=list)
    begun: dict[str, ToolAction] = field(default_factory=dict)
    ended: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.episodes or self.begun)

    def dump(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def load(cls, state: str | None) -> "OpenFailures":
        try:
            fields = json.loads(state or "")
            episodes = [
                Episode(**one | {"run": Invocation(**one["run"]), "changes": [ToolAction(**c) for c in one["changes"]]})
                for one in fields["episodes"]
            ]
            return cls(episodes, {key: ToolAction(**value) for key, value in fields["begun"].items()}, fields["ended"])
        except (ValueError, TypeError, KeyError):  # none, or another version's: at worst one fix goes unlearned
            return cls()

    def finish(self, step: ToolStep, setting: Setting) -> CallReading | None:
        """Takes in a step. If that ends a command or another tool's call, it returns the reading for `follow`."""
        if step.id in self.ended:
            return None
        if step.action:
            self.begun = dict([*self.begun.items(), (step.id, step.action)][-_IDS_KEPT:])
        if step.outcome is None or (action := self.begun.pop(step.id, None)) is None:
            return None
        if step.task:
            self.begun[step.task] = action
        self.ended = [*self.ended, step.id][-_IDS_KEPT:]
        self.episodes = [one for one in self.episodes if setting.time - one.began <= LONGEST_SECONDS]
        if action.command and (step.outcome != "refused" or action.is_tool):
            return read_call(step, action, setting)
        for episode in self.episodes if step.outcome in ("passed", "unknown") else ():
            _note(episode, action, setting.wing)
        return None

    def follow(self, step_id: str, call: CallReading, setting: Setting) -> Iterator[EpisodeEvent]:
        for episode in list(self.episodes):
            is_rerun = any(run.is_same_as(episode.run) for run in call.runs)
            if call.failure and not is_rerun:
                continue
            for run, has_passed in call.ran:
                if has_passed and episode.wing == setting.wing and (kind := _ending(episode, run)):
                    self.episodes.remove(episode)
                    yield EpisodeEvent(kind, episode, episode.report)
                    break
                is_routine = is_rerun and run.source in episode.setup and run.head[:2] != ["git", "add"]
                if run.effect in ("tidies", "sets up", "changes") and not (is_routine or run.is_same_as(episode.run)):
                    _note(episode, episode.step_for(run), setting.wing)
            episode.commands_since += 1
        if call.failure:
            yield from self._failed(step_id, call.failure, [run.source for run, _ in call.ran], setting)

    def _failed(self, step_id: str, failure: Failure, setup: list[str], setting: Setting) -> Iterator[EpisodeEvent]:
        run, report = failure.run, failure.report
        own = [episode for episode in self.episodes if run.is_same_as(episode.run)]
        for episode in own:
            if gone := _messages_cured(episode, failure):
                self.episodes.remove(episode)
                episode.lines = gone
                yield EpisodeEvent("cured", episode, episode.report)
        own = [episode for episode in own if episode in self.episodes]
        same = next((episode for episode in own if _is_same_error(episode, failure)), None)
        for episode in own:
            if episode is same:
                yield EpisodeEvent("persisted" if episode.changes else "repeated", episode, report)
                episode.changes = []
            elif not episode.changes:
                self.episodes.remove(episode)
            episode.has_moved_on = episode is not same
        for episode in () if report.is_vague else self.episodes:
            rewrite = episode not in own and substitution.rewrite_between(episode.run, run, episode.report)
            if rewrite and _is_same_error(episode, failure):
                episode.substitution = rewrite.text
                yield EpisodeEvent("persisted", episode, report)
                episode.substitution = ""
        if not same:
            where = (report.site, report.file, report.is_vague, setting.wing, setting.root or setting.folder)
            episode = Episode(step_id, run, setting.time, [*report.lines], *where, setup)
            self.episodes = [*self.episodes, episode][-_MAX_EPISODES:]
            yield EpisodeEvent("failed", episode, report)


def _is_same_error(episode: Episode, failure: Failure) -> bool:
    if failure.report.is_vague:
        return failure.is_hidden or episode.is_vague
    is_a_part = failure.is_hidden and set(failure.report.lines) <= set(episode.lines)
    return is_a_part or bool(match(episode.report, FixText("", is_learned=True, edits=True), failure.report))


def _messages_cured(episode: Episode, failure: Failure) -> list[str]:
    """The messages that commands have cured, in a run that fails still. It must have got at least as far."""
    if failure.report.is_vague or episode.has_moved_on:
        return []
    if not (cure := episode.cure) or not all(change.command for change in cure):
        return []
    now = {*map(identity, failure.report.lines)}
    gone = [line for line in episode.lines if identity(line) not in now]
    if missing_program(episode.lines[0]):
        return [] if any(map(missing_program, failure.report.lines)) else gone
    if all(causes.effect_in(change.command) == "tidies" for change in cure) and not failure.is_hidden:
        return gone
    is_whole = not failure.is_hidden and len(failure.report.lines) < MAX_MESSAGES
    return gone if is_whole and now <= {*map(identity, episode.lines)} else []


def _ending(episode: Episode, run: Invocation) -> Literal["cured", "flaky"] | None:
    """How a passing command ends an episode, if it does."""
    failed = episode.run
    if run.head == failed.head and run.is_unconfined and not (failed.is_unconfined or episode.changes):
        episode.substitution = OUTSIDE_THE_SANDBOX
        return "cured"
    if run.is_same_as(failed):
        if settings := [variable for variable in run.variables if variable not in failed.variables]:
            _note(episode, ToolAction(f"export {' '.join(settings)}"), episode.wing)
        return "cured" if episode.was_cured else "flaky"
    if run.covers(failed) or (run.does_as(failed) and episode.is_about_the_command):
        return "cured" if episode.was_cured else None
    if _mends(run, failed):
        _note(episode, episode.step_for(run), episode.wing)
        return "cured"
    is_direct = not (episode.changes or episode.has_moved_on) and episode.commands_since < _COMMANDS_UNTIL_A_SUBSTITUTE
    found: Relocation | Rewrite | None = None
    if run.folder != failed.folder:
        found = substitution.relocation_between(failed, run, episode.report, episode.root) if is_direct else None
    elif is_direct or episode.is_about_the_command or missing_program(episode.lines[0]):
        found = substitution.rewrite_between(failed, run, episode.report)
    episode.substitution = found.text if found else ""
    return ("cured" if episode.was_cured else "flaky") if found else None


def _mends(run: Invocation, failed: Invocation) -> bool:
    """Whether a command is the form of a check that also mends what it finds."""
    is_its_own = " ".join(run.head).startswith(" ".join(failed.head)) and run.folder == failed.folder
    return is_its_own and (failed.effect, run.effect) == ("checks", "tidies")


def _note(episode: Episode, change: ToolAction, wing: str) -> None:
    """Adds a change to an episode. One in another project is recorded as unknown work."""
    if episode.wing == wing:
        episode.changes = [change if causes.corrects(change, earlier) else earlier for earlier in episode.changes]
    if not episode.has_moved_on and causes.may_bear_on(change, f"{episode.run.source} {episode.report.text}"):
        seen = change if episode.wing == wing else ToolAction()
        episode.changes = list(dict.fromkeys([*episode.changes, seen]))[: MAX_CHANGES + 1]
