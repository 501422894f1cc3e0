"""Fail, change, pass: follows what an agent does, and tells what cured which error.

| The same command then | after changes                           | after none |
|-----------------------|-----------------------------------------|------------|
| passes                | cured                                   | flaky      |
| fails in the same way | persisted: they were not the fix        | repeated   |
| fails in another way  | cured by them, if in the end it passes  | dropped    |

A fault of the network that passes is flaky, whatever came between.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Literal, NamedTuple

from cortexd.agents.event import QUOTED_CHARS, ToolAction, ToolStep
from cortexd.common.phrases import code_span, excerpt
from cortexd.evolution.signatures import causes
from cortexd.evolution.signatures.fix_text import FixText
from cortexd.evolution.signatures.matching import match
from cortexd.evolution.signatures.output import ErrorReport, report_of
from cortexd.text import destructive, shell

MAX_CHANGES = 6
LONGEST_SECONDS = 4 * 3600
_MAX_EPISODES = 10
_IDS_KEPT = 50


@dataclass
class Episode:
    id: str
    """The id of the step that failed first."""
    command: str
    folder: str
    began: int
    lines: list[str]
    site: str
    setup: list[str]
    """The commands that ran in front of the failed one. To run them again is no change."""
    changes: list[ToolAction] = field(default_factory=list)
    has_moved_on: bool = False
    """Whether another error took this one's place."""
    offered: str | None = None
    wing: str = ""

    @property
    def report(self) -> ErrorReport:
        return ErrorReport(tuple(self.lines), self.site)

    @property
    def fix(self) -> str | None:
        """The changes as a fix. None if there were too many, or if any is unknown or destructive."""
        if len(self.changes) > MAX_CHANGES or ToolAction() in self.changes:
            return None
        text = "; then ".join(_told(change, self.folder) for change in self.changes)
        return text if text and not destructive.is_harmful(text, is_learned=True) else None

    @property
    def was_cured(self) -> bool:
        """Whether the changes explain why the command now passes."""
        done = " ".join(f"{change.command} {change.after}" for change in self.changes)
        return bool(self.changes) and not causes.is_coincidence(self.report.text, done)

    def has_tried(self, fix: str, edited: str) -> bool:
        """Whether the changes hold a known fix. One in prose is known by the words that it shares with a command."""
        if edited:
            return fix.lower() in (self.fix or "").lower()
        ran = [shell.significant_words(change.command) for change in self.changes if change.command]
        words = set(shell.significant_words(fix))
        return any(own and own[-1] in words and 2 * len(words.intersection(own)) >= len(own) for own in ran)


class EpisodeEvent(NamedTuple):
    kind: Literal["failed", "repeated", "persisted", "cured", "flaky"]
    episode: Episode
    report: ErrorReport


def _told(change: ToolAction, folder: str) -> str:
    if change.command:
        return f"run {code_span(excerpt(change.command, 2 * QUOTED_CHARS))}"
    name = code_span(change.file.removeprefix(folder.rstrip("/") + "/"))
    if change.before and change.after:
        return f"in {name}, change {code_span(change.before)} to {code_span(change.after)}"
    if change.before or change.after:
        return f"in {name}, {'add' if change.after else 'remove'} {code_span(change.before or change.after)}"
    return f"edit {name}"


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
            episodes = [Episode(**e | {"changes": [ToolAction(**c) for c in e["changes"]]}) for e in fields["episodes"]]
            return cls(episodes, {key: ToolAction(**value) for key, value in fields["begun"].items()}, fields["ended"])
        except (ValueError, TypeError, KeyError):  # none, or another version's: at worst one fix goes unlearned
            return cls()

    def take(self, step: ToolStep, folder: str, wing: str, now: int) -> Iterator[EpisodeEvent]:
        if step.id in self.ended:
            return
        if step.action:
            self.begun = dict([*self.begun.items(), (step.id, step.action)][-_IDS_KEPT:])
        if step.outcome is None or (action := self.begun.pop(step.id, None)) is None:
            return
        self.ended = [*self.ended, step.id][-_IDS_KEPT:]
        self.episodes = [episode for episode in self.episodes if now - episode.began <= LONGEST_SECONDS]
        if not self.episodes and step.outcome != "failed":  # as with most steps
            return
        if action.command and step.outcome != "refused":
            yield from self._ran(step, action.command, shell.read(action.command, folder), wing, now)
        elif step.outcome in ("passed", "unknown"):
            self._note([action], self.episodes, wing)

    def _ran(self, step: ToolStep, line: str, run: shell.ShellLine, wing: str, now: int) -> Iterator[EpisodeEvent]:
        own = [episode for episode in self.episodes if (episode.command, episode.folder) == (run.main, run.folder)]
        if step.outcome != "failed":
            changes = [ToolAction(part) for part in run.steps if shell.changes_something(part)]
            self._note(changes, [episode for episode in self.episodes if episode not in own], wing)
        for episode in own:
            self._note([ToolAction(part) for part in run.before if part not in episode.setup], [episode], wing)
        if step.outcome == "failed":
            yield from self._failed(step, run, own, report_of(step.output, line), wing, now)
        elif step.outcome == "passed" and run.is_proof:
            self.episodes = [episode for episode in self.episodes if episode not in own]
            yield from (EpisodeEvent("cured" if one.was_cured else "flaky", one, one.report) for one in own)

    def _failed(
        self, step: ToolStep, run: shell.ShellLine, own: list[Episode], report: ErrorReport, wing: str, now: int
    ) -> Iterator[EpisodeEvent]:
        strict = FixText("", is_learned=True, edits=True)
        same = next((episode for episode in own if match(episode.report, strict, report)), None)
        for episode in own:
            if episode is same:
                yield EpisodeEvent("persisted" if episode.changes else "repeated", episode, report)
                episode.changes = []
            elif not episode.changes:
                self.episodes.remove(episode)
            episode.has_moved_on = episode is not same
        if not (same or report.is_vague):
            episode = Episode(step.id, run.main, run.folder, now, [*report.lines], report.site, run.before, wing=wing)
            self.episodes = [*self.episodes, episode][-_MAX_EPISODES:]
            yield EpisodeEvent("failed", episode, report)

    @staticmethod
    def _note(changes: list[ToolAction], episodes: list[Episode], wing: str) -> None:
        """Adds changes to the open episodes. A change in another project is recorded as unknown work."""
        for episode in episodes:
            if not episode.has_moved_on:
                failure = f"{episode.command} {episode.report.text}"
                apt = [change for change in changes if causes.may_bear_on(change.command, change.file, failure)]
                seen = apt if episode.wing == wing else [ToolAction() for _ in apt]
                episode.changes = list(dict.fromkeys([*episode.changes, *seen]))[: MAX_CHANGES + 1]
