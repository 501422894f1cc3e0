"""Plans and applies the steps from the recorded edits to the wanted ones."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from cortexd import wire
from cortexd.common.atomic_write import remove_drafts_of
from cortexd.common.errors import CortexError
from cortexd.common.paths import PalacePaths
from cortexd.install import json_editors, targets, text_editors, toml_editor
from cortexd.install.edit import Editor, Kind, LeftAloneError, SettingsEdit
from cortexd.install.manifest import AppliedEdit, SetupManifest

_EDITORS: dict[Kind, Editor] = {
    "hooks": json_editors.HooksEditor(),
    "json_server": json_editors.JsonServerEditor(),
    "toml_server": toml_editor.TomlServerEditor(),
    "file": text_editors.WholeFile(),
    "link": text_editors.WholeFile(),
    "cron": text_editors.CronLines(),
}

Action = Literal["add", "update", "remove", "watch", "unwatch", "stop", "delete"]


class Change(TypedDict):
    action: Action
    path: str
    what: str
    text: str


@dataclass
class SetupReport:
    changes: list[Change] = field(default_factory=list)
    skipped: list[wire.Skipped] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    found: list[wire.Found] = field(default_factory=list)
    """What each agent's old transcripts have taught."""

    def note(self, action: Action, path: str, what: str, text: str = "") -> None:
        self.changes.append({"action": action, "path": path, "what": what, "text": text})

    @contextmanager
    def skipping(self, path: str) -> Iterator[None]:
        """Records an error with one file as skipped, so that it holds up no other."""
        try:
            yield
        except LeftAloneError as error:
            self.skipped.append({"path": path, "reason": f"{error}."})
        except CortexError as error:
            self.skipped.append({"path": path, "reason": error.as_a_notice})
        except OSError as error:
            self.skipped.append({"path": path, "reason": f"{error.strerror}. Check its folder, and try again."})


@dataclass(frozen=True)
class SetupStep:
    edit: SettingsEdit
    old: AppliedEdit | None
    is_wanted: bool
    changes_text: bool = True

    def note_in(self, report: SetupReport) -> None:
        if self.changes_text:
            action: Action = "remove" if not self.is_wanted else "update" if self.old else "add"
            report.note(action, self.edit.path, self.edit.what, _shown(self.edit.value) if self.is_wanted else "")


def _shown(value: object) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{name}: {json.dumps(part, ensure_ascii=False)}" for name, part in value.items())
    return "\n".join(value) if isinstance(value, list) else str(value).rstrip()


def plan(recorded: Sequence[AppliedEdit], wanted: Sequence[SettingsEdit], report: SetupReport) -> list[SetupStep]:
    """The steps that would work. It changes nothing."""
    old = {(made.edit.kind, made.edit.path): made for made in reversed(recorded)}
    staying = [(edit, old.pop((edit.kind, edit.path), None), True) for edit in wanted]
    steps = []
    for edit, made, is_wanted in [*((made.edit, made, False) for made in old.values()), *staying]:
        with report.skipping(edit.path):
            if step := _tried(edit, made, report, is_wanted=is_wanted):
                steps.append(step)
    return steps


def _tried(edit: SettingsEdit, old: AppliedEdit | None, report: SetupReport, *, is_wanted: bool) -> SetupStep | None:
    editor, target = _EDITORS[edit.kind], targets.read(edit)
    if is_wanted and old and old.edit == edit and editor.is_in_place(edit, target.text):
        return None
    text = editor.take_back(old.edit, old.before, target.text) if old else target.text
    if is_wanted:
        text, _ = editor.add(edit, text)
    elif edit.kind == "file" and text not in (None, edit.value):
        report.notices.append(f"You have edited {edit.path}, so it stays. Delete it if you have no use for it.")
    if text != target.text:
        target.check_writable()
    return SetupStep(edit, old, is_wanted, text != target.text)


def apply_all(planned: Sequence[SetupStep], manifest: SetupManifest, paths: PalacePaths, report: SetupReport) -> None:
    # A run that was killed may have left a copy of a settings file, with its secrets.
    for path in (paths.setup, *(one.edit.path for one in manifest.made)):
        remove_drafts_of(os.path.realpath(path))
    for step in planned:
        with report.skipping(step.edit.path):
            _apply(step, manifest, paths)
            step.note_in(report)


def _apply(step: SetupStep, manifest: SetupManifest, paths: PalacePaths) -> None:
    """Applies a step to the file as it now is: an agent may have written to it during the preview."""
    edit, editor = step.edit, _EDITORS[step.edit.kind]
    if step.old:
        target = targets.read(edit)
        if (text := editor.take_back(step.old.edit, step.old.before, target.text)) != target.text:
            target.save(text)
        manifest.made.remove(step.old)
        _hand_on(step.old, manifest)
        manifest.save(paths)
    if step.is_wanted:
        if edit.kind != "cron":
            make_folder(os.path.dirname(edit.path), manifest, paths)
        target = targets.read(edit)
        text, before = editor.add(edit, target.text)
        manifest.made.append(AppliedEdit(edit, before))
        manifest.save(paths)
        if text != target.text:
            target.save(text)


def _hand_on(old: AppliedEdit, manifest: SetupManifest) -> None:
    """Leaves it to our other edits of a file to restore it as a whole, if the one that found it empty goes first."""
    for other in manifest.made:
        if other.edit.path == old.edit.path and "containers" in old.before and "containers" in other.before:
            other.before.update({name: value for name, value in old.before.items() if name == "blank"})
            other.before["containers"][:0] = [entry for entry in old.before["containers"] if not entry[0]]


def make_folder(folder: str, manifest: SetupManifest, paths: PalacePaths) -> None:
    if not os.path.lexists(folder):
        make_folder(os.path.dirname(folder), manifest, paths)
        manifest.folders = [*dict.fromkeys([*manifest.folders, folder])]
        manifest.save(paths)
        os.mkdir(folder, 0o700)
