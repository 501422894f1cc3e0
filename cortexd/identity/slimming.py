"""Moves what can be looked up out of the instruction files, and into the palace."""

import os
import re
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cortexd import wire
from cortexd.common import progress
from cortexd.common.cleaning import clean, storable
from cortexd.common.errors import CortexError
from cortexd.common.lazy_regex import regex
from cortexd.common.paths import printable
from cortexd.common.phrases import counted
from cortexd.common.text_file import lines_of
from cortexd.evolution import pattern_writer
from cortexd.evolution.signatures.output import report_of
from cortexd.formats.readers.markdown import MARKDOWN
from cortexd.history import backup_service, file_edits, undo
from cortexd.identity import loaded_files
from cortexd.identity.instructions.known_errors import KnownError, known_errors
from cortexd.identity.instructions.moves import SectionMove, moves_in
from cortexd.identity.loaded_files import LoadedFile, tokens_in
from cortexd.memories.records import DrawerFields, new_location
from cortexd.mining import projects
from cortexd.palace import Palace, await_vectors
from cortexd.store import operations
from cortexd.store.documents import DocumentInfo, save_passages
from cortexd.store.patterns import FixRow, PatternRow
from cortexd.text.outline import Outline, TextSection
from cortexd.text.passages import text_hash, to_passages

POINTER = (
    "Reference, history and known errors are in cortexd: ask `cortex search` or `cortex fix`. <!-- cortexd:moved -->"
)
ROOM = "instructions"
_PROSE = (".md", ".markdown", ".txt")
_FOR_PEOPLE = regex(r"readme|contributing|licen[cs]e|security|code.of.conduct", re.IGNORECASE)
_MIN_SAVING = 3 * tokens_in(POINTER)


class _FilePlan(NamedTuple):
    source: LoadedFile
    moves: list[SectionMove]
    text: str
    """What the file will hold."""


def _may_edit(source: LoadedFile, only: Sequence[str]) -> bool:
    path = source.file.path
    is_wanted = path in only if only else not _FOR_PEOPLE.match(os.path.basename(path))
    return is_wanted and not source.keeper and printable(path) == path and path.lower().endswith(_PROSE)


def _plan(source: LoadedFile, only: Sequence[str]) -> _FilePlan:
    path, lines = source.file.path, lines_of(source.file.text)
    moves = moves_in(lines, os.path.basename(path)) if _may_edit(source, only) else []
    leaving = {at for move in moves for start, end in move.ranges for at in range(start, end)}
    text = "".join(line for at, line in enumerate(lines) if at not in leaving)
    if tokens_in(source.text) - tokens_in(text) < _MIN_SAVING:
        return _FilePlan(source, [], source.text)
    return _FilePlan(source, moves, file_edits.FileEdit(path, "pointed", POINTER).applied(text, forward=True))


def _fixes_in(move: SectionMove) -> list[KnownError]:
    return list(known_errors(move.title, move.text)) if move.layer == "evolution" else []


def slim(
    palace: Palace, caller: progress.Caller, folder: str | None, only: Sequence[str], *, apply: bool, plan: str | None
) -> wire.Slimmed:
    identity = loaded_files.find(palace.paths, folder)
    if strangers := set(only) - {one.file.path for one in identity.files}:
        advice = "`cortex identity` lists them."
        raise CortexError("not_found", f"No agent loads {printable(min(strangers))} here. {advice}")
    plans = [_plan(one, only) for one in identity.files]
    result = _proposal(plans, identity.notices)
    if plan not in (None, result["plan"]):
        advice = "Nothing was moved. Run it again."
        raise CortexError("conflict", f"An instruction file has changed since the proposal. {advice}")
    changing = [one for one in plans if one.moves]
    if not (apply and changing):
        return result
    for one in changing:
        one.source.file.check_writable()
    with palace.backups.lock:
        backup_service.before_bulk_work(palace, "slim")
        # The text is safe in the store before it leaves any file.
        with palace.store.operation("slim") as operation:
            ids = [item_id for one in changing for item_id in _store(operation.db, one, folder, palace.store.now())]
            count = len(operations.touched_drawers(operation.db, operation.key))
            operation.summary = result["summary"].replace("Would move", "Moved", 1)
        try:
            for one in changing:
                one.source.file.save(one.text)
        except CortexError:
            undo.undo(palace, operation.id)
            raise
    await_vectors(palace, caller, [])
    for move, item_id in zip(result["moves"], ids, strict=True):
        move["id"] = item_id
    return {**result, **operation.result(count), "applied": True, "notices": result["notices"]}


def _proposal(plans: list[_FilePlan], notices: list[str]) -> wire.Slimmed:
    moves: list[wire.Move] = [
        {
            "file": one.source.file.path,
            "heading": move.heading,
            "layer": move.layer,
            "ranges": [[start + 1, end] for start, end in move.ranges],
            "lines": sum(end - start for start, end in move.ranges),
            "tokens": tokens_in(move.text),
            "fixes": len(_fixes_in(move)),
            "id": None,
        }
        for one in plans
        for move in one.moves
    ]
    before, after = (sum(map(tokens_in, texts)) for texts in ([p.source.text for p in plans], [p.text for p in plans]))
    saving = f"{counted(len(moves), 'section')} out of the instruction files: {after:,} of {before:,} tokens stay"
    return {
        **operations.outcome(f"Would move {saving}" if moves else "Found nothing to move", 0),
        "moves": moves,
        "lines_before": sum(len(lines_of(one.source.text)) for one in plans),
        "lines_after": sum(len(lines_of(one.text)) for one in plans),
        "tokens_before": before,
        "tokens_after": after,
        "applied": False,
        "plan": text_hash(storable("\0".join(one.source.text for one in plans if one.moves)))[:12],
        "notices": notices,
    }


def _store(db: sqlite3.Connection, plan: _FilePlan, folder: str | None, now: int) -> Iterator[str]:
    """Stores a file's moved sections, and yields the first drawer of each."""
    file = plan.source.file
    wing = projects.wing_for(db, None, None if plan.source.is_global else folder, claim=True)
    author: wire.FixAuthor = "person" if plan.source.is_global else "instructions"
    owners: dict[tuple[int, int], str] = {}
    for move in plan.moves:
        item_id = _file(db, move, DocumentInfo(secrets.token_hex(), wing, ROOM, move.layer, "document", now, now))
        owners |= dict.fromkeys(move.ranges, item_id)
        for known in _fixes_in(move):
            report = report_of(known.error)
            fix = FixRow(clean(known.fix), report.text, report.site, known.cause and clean(known.cause), author=author)
            pattern_writer.teach(db, fix, report, PatternRow(report.text), DrawerFields("pattern", wing, now))
        yield item_id
    lines = lines_of(file.text)
    for start, end in sorted(owners, reverse=True):
        file_edits.record(db, [file_edits.FileEdit.moving(file.path, lines, start, end, owners[start, end])])
        del lines[start:end]
    if POINTER not in file.text:
        file_edits.record(db, [file_edits.FileEdit(file.path, "pointed", POINTER)])


def _file(db: sqlite3.Connection, move: SectionMove, where: DocumentInfo) -> str:
    reader = replace(MARKDOWN, outline=lambda text: Outline([TextSection(0, len(text), move.heading, move.written)]))
    document = new_location(db).document
    ids, _ = save_passages(db, document, to_passages(move.text, reader, keep_noise=True), where)
    return ids[0]
