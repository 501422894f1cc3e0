"""One failure, what has been done since, and the fix that this amounts to."""

import os
import re
from dataclasses import dataclass, field

from cortexd.agents.event import QUOTED_CHARS, ToolAction
from cortexd.common.paths import is_within
from cortexd.common.phrases import code_span, excerpt
from cortexd.evolution.cures import blame, causes
from cortexd.evolution.cures.invocation import Invocation, is_operand
from cortexd.evolution.cures.rewrite import OUTSIDE_THE_SANDBOX, Relocation, substitution_in
from cortexd.evolution.signatures.output import ErrorReport
from cortexd.text import destructive
from cortexd.text.shell.effects import does_work

MAX_CHANGES = 6


def _significant_words(text: str) -> list[str]:
    """A command's words without flags and launchers. The last one is what it acts on."""
    words = (word.strip(".") for word in re.findall(r"(?<![\w-])[\w./@][\w./@+=:-]*", text.lower()))
    return [word for word in words if word and word not in ("sudo", "run", "python", "python3")]


@dataclass
class Episode:
    id: str
    """The id of the step that failed first."""
    run: Invocation
    began: int
    lines: list[str]
    site: str
    file: str
    is_vague: bool
    wing: str
    root: str
    """The top folder of the project's checkout."""
    setup: list[str]
    """The commands that ran in front of the failed one. To run them again is no change."""
    changes: list[ToolAction] = field(default_factory=list)
    substitution: str = ""
    commands_since: int = 0
    has_moved_on: bool = False
    """Whether another error took this one's place."""
    offered: str | None = None

    @property
    def report(self) -> ErrorReport:
        return ErrorReport(tuple(self.lines), self.site, file=self.file, is_vague=self.is_vague)

    @property
    def is_about_the_command(self) -> bool:
        return bool(blame.blamed_words(self.run, self.report))

    @property
    def cure(self) -> list[ToolAction]:
        """The changes that explain why the error has gone."""
        if not self.substitution:
            return causes.explaining(self.changes, self.report)
        return [one for one in self.changes if causes.INSTALLS.search(one.command) and "git " not in one.command]

    @property
    def files(self) -> list[str]:
        """The files that the fix edits. If one holds code, also the file that the error was about."""
        edited = [self._in_project(file) for change in self.cure if (file := causes.file_edited_by(change))]
        place = [self._in_project(self.file)] if self.file and any(map(causes.is_source, edited)) else []
        return list(dict.fromkeys([*edited, *place]))

    @property
    def fix(self) -> str | None:
        """The cure in words. None if it is long, if any of it is unknown or destructive, or if it fits no error."""
        cure = self.cure
        changes = cure if self.substitution else self.changes
        if len(changes) > MAX_CHANGES or ToolAction() in changes or any(map(self._is_harmful, changes)):
            return None
        text = "; then ".join(filter(None, [*map(self._told, cure), self.substitution]))
        is_formatted = causes.only_tidies(text) and causes.is_a_formatter(self.run.source)
        needs_an_error = self.is_vague or not does_work(self.run.effect)
        if not text or (needs_an_error and not (self.substitution or is_formatted)):
            return None
        if "--force" in self.run.source and destructive.is_destructive(self.run.source):
            return None  # what lets a forced command through may well lose work
        return None if destructive.is_harmful(text, is_learned=True) else text

    @property
    def was_cured(self) -> bool:
        """Whether something explains why the command now passes."""
        done = " ".join([self.substitution, *(f"{change.command} {change.after}" for change in self.changes)])
        return bool(self.substitution or self.changes) and not causes.is_coincidence(self.report.text, done)

    def has_tried(self, fix: str, *, is_learned: bool, edits: bool) -> bool:
        """Whether a known fix was tried. One in prose is known by the words that it shares with a command."""
        if isinstance(substitution_in(fix), Relocation):
            return isinstance(substitution_in(self.substitution), Relocation)
        if edits or substitution_in(fix) or fix.lower() == OUTSIDE_THE_SANDBOX:
            return fix.lower() in (self.fix or "").lower()
        if is_learned and (self.substitution or any(change.file for change in self.cure)):
            return False
        ran = [_significant_words(self._told(change)) for change in self.changes if change.command]
        ran += [_significant_words(self.substitution.partition(" instead of ")[0])[1:]]

        def was_run(words: set[str]) -> bool:
            return any(own and own[-1] in words and 2 * len(words.intersection(own)) >= len(own) for own in ran)

        parts = (destructive.commands_in(fix) if is_learned else []) or [fix]
        return all(was_run(set(_significant_words(part))) for part in parts)

    def step_for(self, run: Invocation) -> ToolAction:
        """A command as a step of this episode's fix, without the files that it was given on this one day."""
        command = " | ".join(filter(None, [run.fed_by, " ".join([*run.variables, run.source])]))
        if run.effect == "tidies" or run.head[:2] == ["git", "add"]:
            words = [word for word in run.words if not (is_operand(word) and re.search(r"\w/|\w\.\w", word))]
            command = " ".join([*run.variables, run.words[0], *(word for word in words if word != run.words[0])])
            command += " FILES" * (len(words) < len(run.words) - is_operand(run.words[0]))
        command = re.sub(r"(?<=^git checkout -b )\S+|(?<=^git switch -c )\S+", "BRANCH", command)
        if run.folder != self.run.folder and is_within(run.folder, self.root):
            command = f"cd {os.path.relpath(run.folder, self.run.folder)} && {command}"
        return ToolAction(command.replace(f"{self.run.folder.rstrip('/')}/", "./"))

    def _is_harmful(self, change: ToolAction) -> bool:
        return destructive.is_harmful(self._told(change), is_learned=True)

    def _in_project(self, path: str) -> str:
        return path.removeprefix(self.root.rstrip("/") + "/").removeprefix("./")

    def _told(self, change: ToolAction) -> str:
        if change.command:
            return f"run {code_span(excerpt(change.command, 2 * QUOTED_CHARS))}"
        name = code_span(self._in_project(change.file))
        if change.before and change.after:
            return f"in {name}, change {code_span(change.before)} to {code_span(change.after)}"
        if change.before or change.after:
            return f"in {name}, {'add' if change.after else 'remove'} {code_span(change.before or change.after)}"
        return f"edit {name}"
