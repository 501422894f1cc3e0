"""Adding, changing and retiring typed memories."""

import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from cortexd import wire
from cortexd.common import limits
from cortexd.common.cleaning import clean
from cortexd.common.dates import start_of_day
from cortexd.common.errors import CortexError
from cortexd.common.phrases import counted, noun_of
from cortexd.memories import conventions, recall
from cortexd.memories.extraction.vocabulary import category_of
from cortexd.memories.records import DrawerFields, RecordLocation, clean_sections, new_location, write_memory
from cortexd.mining import named_files, projects
from cortexd.palace import Palace
from cortexd.store import dismissals, drawer_writes, drawers, memories, operations
from cortexd.store.memories import RATIONALE, MemoryRow, StoredMemory

_NEW_TASK_STATUS = "open"


@dataclass(frozen=True)
class MemoryEdit:
    """The fields that a caller gives for a memory. None leaves a field as it is, or at its default."""

    kind: wire.MemoryKind | None = None
    title: str | None = None
    content: str | None = None
    sections: Sequence[wire.Section] | None = None
    rationale: str | None = None
    status: str | None = None
    category: wire.Category | None = None
    wing: str | None = None
    room: str | None = None
    tags: Sequence[str] | None = None
    importance: float | None = None
    files: Sequence[str] | None = None
    stale: bool | None = None
    accepted: bool | None = None
    metadata: Mapping[str, Any] | None = None
    replace_sections: bool = False
    """Whether `sections` are all of them, and not just those to change."""

    def given(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    @property
    def bodies(self) -> dict[str, str]:
        pairs = [(section["label"], section["body"]) for section in self.sections or ()]
        bodies: dict[str, tuple[str, str]] = {}
        for label, body in pairs if self.rationale is None else [(RATIONALE, self.rationale), *pairs]:
            first, its_body = bodies.setdefault(label.casefold(), (label, body))
            if its_body != body:
                cause = f"Nothing was stored: the sections {first!r} and {label!r} have one label, whatever its case."
                raise CortexError("invalid", f"{cause} Rename one, or join their texts.")
        return dict(bodies.values())

    @property
    def text(self) -> str:
        return "\n".join([self.title or "", self.content or "", *self.bodies.values()])


def edited(memory: MemoryRow, label: DrawerFields, edit: MemoryEdit) -> tuple[MemoryRow, DrawerFields]:
    """A memory with an edit applied, all its text cleaned, and the defaults of its kind filled in."""
    label = replace(label, **edit.given("kind", "wing", "room", "tags", "importance"))
    if edit.stale is not None:
        label = replace(label, stale=drawers.REMOVED if edit.stale else 0)
    changes = edit.given("title", "content", "status", "category", "accepted", "metadata")
    memory = replace(memory, **changes)
    kept = {} if edit.replace_sections and edit.sections is not None else memory.sections
    memory = replace(
        memory,
        title=" ".join(clean(memory.title).split()),
        content=clean(memory.content).strip("\n").rstrip(),
        sections=_merged(kept, clean_sections(edit.bodies)),
        status=memory.status or (_NEW_TASK_STATUS if label.kind == "task" else None),
    )
    if edit.title is not None and not memory.title:
        raise CortexError("invalid", "Nothing was stored: the title is empty, or all of it is private. Give one.")
    if edit.category and label.kind != "convention":
        raise CortexError("invalid", f"Only a convention has a category, and this is a {label.kind}. Use tags.")
    category = (memory.category or category_of(memory.text)) if label.kind == "convention" else None
    return replace(memory, category=category), label


def _merged(sections: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    """Sections with changes applied. Each keeps its place and its label's spelling; an empty body removes it."""
    merged = dict(sections)
    for label, body in changes.items():
        merged[next((known for known in merged if known.casefold() == label.casefold()), label)] = body
    return {label: body for label, body in merged.items() if body}


def files_of(palace: Palace, edit: MemoryEdit, folder: str | None) -> list[named_files.NamedFileRow]:
    finder = named_files.NamedFileFinder(folder, palace.paths.data)
    given = [finder.given(path) for path in edit.files or ()]
    return [*given, *recall.files_named(palace, clean(edit.text), folder)]


def _distinct(files: Sequence[named_files.NamedFileRow]) -> list[named_files.NamedFileRow]:
    """Each file once. Of two states of a file, the later counts."""
    return list({file.path: file for file in files}.values())[: limits.MAX_NAMED_FILES]


def add(palace: Palace, edit: MemoryEdit, folder: str | None) -> wire.Written:
    files = files_of(palace, edit, folder)
    with palace.store.operation("add") as operation:
        db, now = operation.db, palace.store.now()
        wing = projects.wing_for(db, edit.wing, folder, claim=True)
        memory, label = edited(MemoryRow(), DrawerFields("memory", wing, now), edit)
        known = conventions.in_force(db, label.wing, now) if label.kind in conventions.KINDS else []
        if twin := next((other for other in known if _says_no_more(memory, label, other)), None):
            conventions.strengthen(db, twin, now, accepted=True)
            place = RecordLocation(twin.id, twin.head["document"])
            files = [*named_files.of_document(db, place.document), *files]
            operation.summary = f"Strengthened the {label.kind} {twin.id}, which says the same"
        else:
            place = new_location(db)
            write_memory(db, place, memory, label, now)
            operation.summary = f"Added the {noun_of(label.kind)} {place.id} to the wing {label.wing}"
        named_files.save(db, place.document, _distinct(files))
        notices = recall.masking_notices(edit.text, memory.text)
        if label.kind in conventions.REVERSIBLE:
            notices += conventions.reversal_notices(place.id, memory.title, known)
        if label.kind == "convention":
            notices += conventions.keep_to_limit(db, label.wing, palace.settings.project_memory.max_conventions, now)
    return written(palace, operation, place, label.wing, notices)


def _differences(old: MemoryRow, old_label: DrawerFields, new: MemoryRow, new_label: DrawerFields) -> str:
    """The names of the fields that differ."""
    before, after = vars(old_label) | vars(old), vars(new_label) | vars(new)
    return ", ".join(name for name in MemoryEdit.__dataclass_fields__ if before.get(name) != after.get(name))


def _says_no_more(memory: MemoryRow, label: DrawerFields, other: StoredMemory) -> bool:
    if memory.text != other.memory.text or memory.metadata not in ({}, other.memory.metadata):
        return False
    its_label = DrawerFields.of(other.passages)
    ours = (label.kind, memory.status, memory.category, set(label.tags))
    theirs = (its_label.kind, other.memory.status, other.memory.category, set(its_label.tags))
    return ours == theirs and label.room in (None, its_label.room) and label.importance is None


def update(palace: Palace, prefix: str, edit: MemoryEdit, folder: str | None, *, refresh_files: bool) -> wire.Written:
    if edit == MemoryEdit() and not refresh_files:
        raise CortexError("invalid", "Say what to change, such as its --title, --content, --status or --section.")
    files = files_of(palace, edit, folder)
    palace.accesses.save()
    with palace.store.operation("update") as operation:
        db = operation.db
        old = memories.by_id(db, prefix)
        place, old_label = RecordLocation(old.id, old.head["document"]), DrawerFields.of(old.passages)
        revived = replace(old_label, stale=0) if old_label.stale == drawers.DECAYED else old_label
        memory, label = edited(old.memory, revived, edit)
        # A file keeps the state it had, unless the new words name it again or the old words are gone.
        before = named_files.of_document(db, place.document)
        kept = [file for file in before if file.name in memory.text or file.name not in old.memory.text]
        if refresh_files:
            kept = list(filter(None, map(named_files.NamedFileFinder(folder, palace.paths.data).again, kept)))
        write_memory(db, place, memory, label, palace.store.now())
        named_files.save(db, place.document, _distinct([*kept, *files]))
        head = drawers.by_id(db, place.id)
        notices = recall.masking_notices(edit.text + old.memory.text, memory.text)
        if (edit.accepted or edit.title) and label.kind in conventions.REVERSIBLE:
            known = conventions.in_force(db, label.wing, palace.store.now())
            notices += conventions.reversal_notices(place.id, memory.title, known)
        changed = _differences(old.memory, old_label, memory, label)
        operation.summary = f"Updated the {noun_of(label.kind)} {place.id}" + f": {changed}" * bool(changed)
        notices += conventions.rewording_notices(old, memory)
    palace.accesses.record([head["key"]])
    if not operation.recorded:
        operation.summary = f"{place.id} was like that already"
    return written(palace, operation, place, label.wing, notices)


def written(
    palace: Palace, operation: operations.OpenOperation, place: RecordLocation, wing: str, notices: list[str]
) -> wire.Written:
    recall.make_searchable(palace, [place.document])
    return {**operation.result(int(operation.recorded)), "id": place.id, "wing": wing, "notices": notices}


def confirm(db: sqlite3.Connection, stored: StoredMemory, memory: MemoryRow, text: str | None, now: int) -> MemoryRow:
    """Writes `memory` in the place of `stored` as the user's own rule, in the words of `text` if given."""
    kind: Any = stored.head["kind"] if stored.head["kind"] in (*conventions.REVERSIBLE, "task") else "convention"
    label = DrawerFields.of(stored.passages)
    label = replace(label, stale=0, importance=label.importance if kind == label.kind else None)
    memory, label = edited(replace(memory, confirmed=True), label, MemoryEdit(kind, text, accepted=True))
    write_memory(db, RecordLocation(stored.id, stored.head["document"]), memory, label, now)
    db.execute("UPDATE documents SET source = NULL WHERE key = ?", [stored.head["document"]])
    dismissals.lift(db, stored.id)
    return memory


def mark_stale(palace: Palace, prefix: str, *, dry_run: bool) -> wire.Changed:
    with palace.store.read() as db:
        stored = memories.by_id(db, prefix)
    if dry_run:
        return operations.outcome(f"Would mark {stored.id} stale", len(stored.passages))
    with palace.store.operation("remove") as operation:
        count = drawer_writes.set_stale(operation.db, [stored.head["document"]], drawers.REMOVED)
        operation.summary = f"Marked {stored.id} stale" if count else f"{stored.id} was stale already"
    return operation.result(count)


def decay(palace: Palace, days: int, wing: str | None, *, dry_run: bool) -> wire.Decayed:
    palace.accesses.save()
    now = palace.store.now()
    with palace.store.operation("decay") as operation:
        db = operation.db
        if wing is not None:
            drawers.check_wing(db, wing)
        unused = _unused_since(db, palace.store.days_ago(days) if days else start_of_day(now), wing)
        count = 0 if dry_run else drawer_writes.set_stale(db, list(unused), drawers.DECAYED)
        nodes = list(memories.nodes(db, unused.values()).values())
        how_many = counted(len(nodes), "memory")
        how_long = f"for {counted(days, 'day')}" if days else "today"
        operation.summary = f"{'Would mark' if dry_run else 'Marked'} stale {how_many} not used {how_long}"
    return {**operation.result(count), "memories": nodes}


def _unused_since(db: sqlite3.Connection, moment: int, wing: str | None) -> dict[int, str]:
    """The ids of the unused memories, by document. Writing, editing and repeating one count as use."""
    condition, parameters = drawers.Filters(wing=wing, only_memories=True).sql()
    sql = f"""SELECT document, {drawers.OWNER} FROM drawers JOIN documents ON documents.key = document
              WHERE {condition} GROUP BY document
              HAVING NOT max(pinned) AND max(max(timestamp, coalesce(accessed_at, 0))) < ?"""
    return dict(db.execute(sql, [*parameters, moment]).fetchall())
