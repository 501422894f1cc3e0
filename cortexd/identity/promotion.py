"""Writes a pattern's rule or a memory into an instruction file, and takes it out again. Only ever on request."""

import os
import re
import sqlite3
from dataclasses import dataclass, replace
from itertools import chain
from typing import cast

from cortexd import wire
from cortexd.common import limits
from cortexd.common.cleaning import clean, storable
from cortexd.common.errors import CortexError
from cortexd.common.lazy_regex import regex
from cortexd.common.paths import is_within, printable
from cortexd.common.phrases import code_span, counted, excerpt
from cortexd.common.text_file import TextFile, lines_of
from cortexd.evolution import fix_scope, pattern_writer
from cortexd.evolution.signatures.messages import gist
from cortexd.history import file_edits
from cortexd.history.file_edits import FileEdit
from cortexd.identity import loaded_files, rule_files
from cortexd.memories import conventions, editing
from cortexd.mining import projects
from cortexd.palace import Palace
from cortexd.store import dismissals, memories, operations, patterns
from cortexd.store.database import scalar
from cortexd.store.store import ids_starting, only_id
from cortexd.text import rule_block

Promotable = patterns.StoredPattern | memories.StoredMemory
_Changes = list[tuple[TextFile, str]]
"""Files, each with its new text."""

_ERROR_CHARS = 160
_CODE_OR_IMPORT = regex(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|(?P<path>@[^\s`]+)|(?P<tick>`+)")


@dataclass(frozen=True)
class PromotionOptions:
    to: str | None = None
    text: str | None = None
    force: bool = False


def _escaped(text: str) -> str:
    """A rule as one line that imports no file and opens no comment."""

    def tamed(found: re.Match[str]) -> str:
        return code_span(found["path"]) if found["path"] else "'" if found["tick"] else found[0]

    return _CODE_OR_IMPORT.sub(tamed, " ".join(text.split()).replace("<!--", "<!-").replace("-->", "->"))


def _wording(db: sqlite3.Connection, stored: Promotable, least: float) -> str:
    if isinstance(stored, memories.StoredMemory):
        details = (f"({label.lower()}: {body})" for label, body in stored.memory.sections.items())
        if (
            len(rule := " ".join(filter(None, [stored.memory.title, stored.memory.content, *details])))
            > limits.MAX_RULE_CHARS
        ):
            raise CortexError("too_large", f'{stored.id} is too long for a rule. Shorten it with --text "…".')
        return rule
    if stored.is_correction:
        return stored.pattern.error
    fix, confidence = fix_scope.best_fix(db, stored.id) or (None, 0)
    way_out = 'Teach one with `cortex evolve --fix`, or write the rule yourself with --text "…".'
    if fix is None or confidence < least:
        raise CortexError("conflict", f"{stored.id} has no fix{' that still helps' if fix else ''}. {way_out}")
    rule = f"If you see {code_span(excerpt(gist(fix.error), _ERROR_CHARS))}: {' '.join(fix.text.split())}"
    if len(rule) > limits.MAX_RULE_CHARS:
        raise CortexError("too_large", f'The fix of {stored.id} is too long for a rule. Shorten it with --text "…".')
    return rule


def rule_for(palace: Palace, prefix: str, text: str | None) -> str:
    with palace.store.read() as db:
        stored = _promotable(db, prefix)
        return _escaped(text or _wording(db, stored, palace.settings.evolution.min_confidence))


def _promotable(db: sqlite3.Connection, prefix: str) -> Promotable:
    is_a_memory = ids_starting(db, "drawers", prefix) and not patterns.starting_with(db, prefix)
    return memories.by_id(db, prefix) if is_a_memory else patterns.by_prefix(db, prefix)


def _file_of(stored: Promotable) -> str | None:
    """The instruction file that it was promoted to, if it is still in there."""
    where = (stored.memory if isinstance(stored, memories.StoredMemory) else stored.pattern).promoted_to
    return where if conventions.is_in_its_file(stored.id, where) else None


def _is_a_rule_already(rule: str, path: str) -> CortexError:
    advice = "Without --to, --text rewords it there. `cortex demote` takes it out."
    return CortexError("conflict", f"{rule} is a rule already, in {printable(path)}. {advice}")


def _check_ready(db: sqlite3.Connection, stored: Promotable, needed: int, *, force: bool) -> None:
    if isinstance(stored, memories.StoredMemory):
        return
    seen = patterns.stats(db, [stored.id])[stored.id].conversations
    if seen < needed and not force:
        so_far = f"{counted(seen, 'conversation')}, and a rule takes {needed}"
        raise CortexError("conflict", f"{stored.id} has come up in {so_far}. Add --force to promote it all the same.")


def _check_budget(palace: Palace, changes: _Changes, folder: str | None) -> list[str]:
    identity, budget = loaded_files.find(palace.paths, folder), palace.settings.identity.budget_lines
    texts = {one.file.path: one.text for one in identity.files}
    unknown = [file.path for file, _ in changes if file.path not in texts and not rule_files.is_usual(file.path)]
    total = sum(len(lines_of(text)) for text in (texts | {file.path: text for file, text in changes}).values())
    if total > budget:
        raise CortexError(
            "conflict",
            f"With this rule the instruction files would have {total:,} lines, and the budget is {budget:,}. Nothing "
            "was changed. Make room with `cortex identity slim`, or raise identity.budget_lines in the config.",
        )
    return [f"No agent is known to load {printable(path)} here. Import it with @path." for path in unknown]


def _targets(palace: Palace, options: PromotionOptions, folder: str | None) -> list[TextFile]:
    if options.to and not (os.path.isdir(options.to) and projects.checkout_of(options.to) in (None, options.to)):
        return [_target(palace, options.to)]
    if not (project := options.to or folder):
        raise CortexError("invalid", "Say which instruction file to write to, with --to FILE.")
    return [_target(palace, path) for path in rule_files.choose(palace.paths, project)]


def _target(palace: Palace, path: str) -> TextFile:
    palace.paths.check_not_own(path)
    file = TextFile.read(path)
    if printable(file.path) != file.path:
        raise CortexError("invalid", f"The path {printable(file.path)} is not UTF-8. Rename it.")
    file.check_writable()
    return file


def promote(
    palace: Palace, prefix: str, options: PromotionOptions, folder: str | None, *, dry_run: bool
) -> wire.Promoted:
    settings = palace.settings.evolution
    with palace.store.operation("promote") as operation:
        db = operation.db
        stored = _promotable(db, prefix)
        if isinstance(stored, memories.StoredMemory):
            folder = _folder_of(db, stored.head["wing"], folder)
        if where := _file_of(stored):
            files = _holders(palace, db, folder).get(stored.id) or [_target(palace, where)]
            is_meant = options.to is None or any(is_within(file.path, options.to) for file in files)
            if not (options.text and is_meant):
                raise _is_a_rule_already(stored.id, where)
        else:
            _check_ready(db, stored, settings.promote_after, force=options.force)
            files = None
        words = _escaped(options.text or _wording(db, stored, settings.min_confidence))
        files = files or _targets(palace, options, folder)
        edits = [_edits_for(file, stored.id, words, may_reword=bool(options.text)) for file in files]
        changes = [
            (file, file_edits.after_steps(file.text, [(edit, True) for edit in its_edits]))
            for file, its_edits in zip(files, edits, strict=True)
        ]
        notices = [] if where else _check_budget(palace, changes, folder)
        verb = ("Would reword", "Reworded") if where else ("Would promote", "Promoted")
        operation.summary = f"{verb[not dry_run]} {stored.id} {'as' if where else 'to'} a rule in {_names(files)}"
        if not dry_run:
            file_edits.record(db, chain.from_iterable(edits))
            if not where:
                _note_promotion(db, stored, files[0].path, palace.store.now())
            _save(db, changes)
    more = {"text": words, "notices": notices, "is_memory": isinstance(stored, memories.StoredMemory)}
    return cast(wire.Promoted, _result(operation, stored.id, changes) | more)


def _edits_for(file: TextFile, rule: str, words: str, *, may_reword: bool) -> list[FileEdit]:
    """What puts a rule into a file. It may be there in other words, as after a pull or a rollback."""
    line = f"- {file.spelled(words)} {rule_block.marker(rule)}"
    promoted = FileEdit(file.path, "promoted", line, rule)
    if (present := rule_block.rules_in(file.text).get(rule)) is None:
        return [FileEdit(file.path, "created"), promoted] if file.content is None else [promoted]
    if present != line and not may_reword:
        raise _is_a_rule_already(rule, file.path)
    return [demoted := _demotion(file, rule), replace(promoted, line=demoted.line)]


def _demotion(file: TextFile, rule: str) -> FileEdit:
    line, at = clean(rule_block.rules_in(file.text)[rule]), rule_block.line_of(file.text, rule)
    return FileEdit(printable(file.path), "demoted", line, rule, at)


def _names(files: list[TextFile]) -> str:
    return " and ".join(printable(file.path) for file in files)


def _save(db: sqlite3.Connection, changes: _Changes) -> None:
    for file, text in changes:
        file_edits.save(file, text, was_ours=file_edits.was_created(db, printable(file.path)))


def _folder_of(db: sqlite3.Connection, wing: str, folder: str | None) -> str | None:
    """The folder of the wing's project. The caller's counts if it is in that project, or the project is not here."""
    if projects.wing_for(db, None, folder, claim=False) == wing:
        return folder
    project = projects.project_of_wing(db, wing)
    return project if project and os.path.isdir(project) else folder


def _note_promotion(db: sqlite3.Connection, stored: Promotable, path: str, now: int) -> None:
    if isinstance(stored, memories.StoredMemory):
        editing.confirm(db, stored, replace(stored.memory, promoted_at=now, promoted_to=path), None, stored.updated_at)
    else:
        seen = scalar(db, "SELECT coalesce(max(key), 0) FROM occurrences")
        detached = pattern_writer.detach_from_transcript(db, stored)
        pattern_writer.save(db, detached, dismissed=False, promoted_at=now, promoted_to=path, seen=seen)


def demote(palace: Palace, prefix: str, folder: str | None, *, dry_run: bool) -> wire.RuleChange:
    with palace.store.operation("demote") as operation:
        db = operation.db
        holders = _holders(palace, db, folder)
        ids = sorted(rule for rule in holders if rule.startswith(prefix.strip().lower()))
        rule = only_id(ids, prefix, "rule", "`cortex evolve-review` lists the promoted patterns.")
        edits, changes = [], []
        for file in (files := holders[rule]):
            file.check_writable()
            edits.append(_demotion(file, rule))
            changes.append((file, rule_block.without_rule(file.text, rule)))
        operation.summary = f"{'Would take' if dry_run else 'Took'} the rule {rule} out of {_names(files)}"
        if not dry_run:
            file_edits.record(db, edits)
            if stored := patterns.find(db, rule):
                pattern_writer.save(db, stored, dismissed=True, promoted_at=None, promoted_to=None)
            elif memories.find(db, rule):
                db.execute("UPDATE memories SET promoted_at = NULL, promoted_to = NULL WHERE drawer = ?", [rule])
                dismissals.add(db, rule)
            _save(db, changes)
    return {**_result(operation, rule, changes), "text": rule_block.words_in(edits[0].text)}


def _holders(palace: Palace, db: sqlite3.Connection, folder: str | None) -> dict[str, list[TextFile]]:
    """The files of each rule. A rule outlives its pattern, and may have come from a teammate."""
    written = db.execute("SELECT DISTINCT path FROM file_edits WHERE kind = 'promoted'").fetchall()
    files = [one.file for one in loaded_files.find(palace.paths, folder).files]
    files += loaded_files.readable(path for (path,) in written)
    holders: dict[str, list[TextFile]] = {}
    for file in {file.path: file for file in files}.values():
        for rule in rule_block.rules_in(file.text):
            holders.setdefault(rule, []).append(file)
    return holders


def _result(operation: operations.OpenOperation, rule: str, changes: _Changes) -> wire.RuleChange:
    files, diff = [storable(file.path) for file, _ in changes], "\n".join(file.diff(text) for file, text in changes)
    return {**operation.result(), "rule": rule, "file": files[0], "files": files, "text": "", "diff": diff}
