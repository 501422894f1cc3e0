"""Finds what a purge is to erase. A drawer may live on in history or in a backup alone."""

import sqlite3
from collections import ChainMap, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from cortexd.common.paths import is_within
from cortexd.forgetting import cascade
from cortexd.forgetting.removal import ForgetTarget
from cortexd.history import redaction
from cortexd.mining.tombstones import mark_of_statement
from cortexd.store import rows, work_steps
from cortexd.store.backups.manifest import BackupManifest
from cortexd.store.backups.repository import BackupRepository
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.purges import PurgedDrawer, Redaction, drawers_in, states_in
from cortexd.store.store import ids_starting, only_id
from cortexd.text.passages import text_hash

_WORDS_IN_COMMON = 5

_Paths = dict[int, str | None]


class DrawerVersion(NamedTuple):
    """A drawer as the store, its history or one backup holds it."""

    id: str
    document: int
    position: int
    wing: str
    text: str
    vector_hash: str
    part_of: str | None
    kind: str
    heading: str
    speaker: str | None
    conversation: str | None
    path: str | None


@dataclass(frozen=True)
class PurgePlan:
    name: str
    copies: set[DrawerVersion]
    holders: list[str]
    """Ids of drawers that stay, though they hold the text too."""
    learned: set[str] = field(default_factory=set)
    """The ids of the memories and patterns among the copies that were derived from the others."""
    cuts: set[Redaction] = field(default_factory=set)
    headings: set[PurgedDrawer] = field(default_factory=set)
    statements: set[str] = field(default_factory=set)
    """The marks of the extracted memories among the copies."""
    vectors: set[str] = field(default_factory=set)
    """The vector hashes of the copies, and of the drawers that are redacted."""


class PurgeFinder:
    def __init__(self, db: sqlite3.Connection, backups: BackupRepository, manifests: Sequence[BackupManifest]) -> None:
        self._db = db
        self._backups = backups
        self._manifests = manifests
        self._live = set(column(db, "SELECT id FROM drawers"))

    def find(self, target: ForgetTarget) -> PurgePlan:
        named = self._by_place(target) if target.id is None else self._by_id(target.id)
        if not (plan := self._with_cascade(named, target.source, is_by_id=bool(target.id))).copies:
            raise target.not_found()
        return plan

    def find_ids(self, ids: Container[str]) -> PurgePlan:
        """The plan for just these drawers and records, in all their versions. It may be empty."""
        copies = {copy for copy in self._all() if copy.id in ids or (copy.part_of or "") in ids}
        return self._with_cascade(PurgePlan("", copies, []), None, is_by_id=True)

    def _with_cascade(self, named: PurgePlan, source: str | None, *, is_by_id: bool) -> PurgePlan:
        going = [copy._asdict() for copy in named.copies]
        found = cascade.find(self._db, going, source, self._states, self._wing_of)
        copies = named.copies.union(*(self._records[record] for record in found.records))
        ids, titles = {copy.id for copy in copies}, defaultdict[tuple[str | None, str], set[str]](set)
        for copy in copies if is_by_id else ():
            titles[copy.path, copy.wing].update(redaction.titles_in(copy.text, copy.heading) if copy.path else ())
        cuts = found.sentences.union(
            *(
                redaction.fix_in(item_id, fix, ((c.id, c.text) for c in self._records[item_id]))
                for item_id, fix in found.fixes
            )
        )
        vectors = {copy.vector_hash for copy in copies}
        vectors |= {copy.vector_hash for item_id, _ in found.fixes for copy in self._records[item_id]}
        for copy in self._all() if any(titles.values()) else ():
            if own := set(redaction.titles_above(copy.id, copy.heading, titles.get((copy.path, copy.wing), ()))):
                cuts, vectors = cuts | own, vectors | {copy.vector_hash}
        headings = {
            PurgedDrawer(id="", path=path, wing=wing, text_hash=text_hash(title), length=0, opening=0)
            for (path, wing), its_titles in titles.items()
            for title in its_titles
        }
        headings |= self._work_of(copies, is_whole=not is_by_id)
        extracted = (memory for memory in self._states["memories"] if memory["speaker"] and memory["drawer"] in ids)
        statements = {mark_of_statement(self._wing_of(memory["drawer"]), memory["title"]) for memory in extracted}
        rid = ids | {cut.id for cut in found.sentences}
        holders = [holder for holder in named.holders if holder not in rid]
        return PurgePlan(named.name, copies, holders, found.records, cuts, headings, statements, vectors)

    def _work_of(self, copies: set[DrawerVersion], *, is_whole: bool) -> set[PurgedDrawer]:
        """What names the edits of the conversations that go as a whole."""
        ids = {copy.id for copy in copies}
        conversations = {copy.conversation for copy in copies}
        conversations |= {memory["conversation"] for memory in self._states["memories"] if memory["drawer"] in ids}
        owners = map(work_steps.owner_of, filter(None, conversations if is_whole else ()))
        return {PurgedDrawer(id=owner, path=None, wing="", text_hash="", length=0, opening=0) for owner in owners}

    @cached_property
    def _states(self) -> dict[str, list[rows.Fields]]:
        """Each version of each memory, pattern and fix: in the store, its history and its backups."""
        live = (row for table in ("changes", *cascade.TABLES) for row in rows.read_table(self._db, table))
        found: dict[str, dict[object, rows.Fields]] = {table: {} for table in cascade.TABLES}
        for row in chain(live, *map(self._backups.own_rows, self._manifests)):
            for table, states in found.items():
                states |= {tuple(state.values()): state for state in states_in(row, table)}
        return {table: list(states.values()) for table, states in found.items()}

    def _wing_of(self, record: str) -> str:
        return min((copy.wing for copy in self._records[record]), default="")

    def known(self) -> set[tuple[str, str]]:
        """The id and text of each drawer that any place holds."""
        return {(copy.id, copy.text) for copy in self._all()}

    def _by_place(self, target: ForgetTarget) -> PurgePlan:
        def was_there(copy: DrawerVersion) -> bool:
            return is_within(copy.path or "", target.source) if target.source else copy.wing == target.wing

        keys = as_list(target.keys(self._db))
        there = set(column(self._db, f"SELECT id FROM drawers WHERE key {IN_LIST}", [keys]))
        # One that has moved elsewhere since is no longer meant.
        copies = {c for c in self._all() if c.id in there or (not self._live & {c.id, c.part_of} and was_there(c))}
        copies = copies.union(*(self._records[record] for record in self._records_among(copies)))
        texts = {copy.text.strip() for copy in copies}
        others = self._db.execute("SELECT id, text FROM drawers")
        return PurgePlan(target.name, copies, [i for i, text in others if i not in there and text.strip() in texts])

    def _by_id(self, prefix: str) -> PurgePlan:
        ids = ids_starting(self._db, "drawers", prefix)
        ids = ids or sorted({copy.id for copy in self._all() if copy.id.startswith(prefix.lower())})
        drawer_id = only_id(ids, prefix, "drawer", "`cortex search`, `cortex list` and `cortex history` show ids.")
        named = self._meant_by(drawer_id)
        texts = {copy.text.strip() for copy in named}
        phrases = {(copy.path, phrase) for copy in named if copy.path for phrase in _phrases(copy.text)}
        paths = {path for path, _ in phrases}

        def is_earlier_version(copy: DrawerVersion) -> bool:
            is_gone = copy.path in paths and copy.id not in self._live
            return is_gone and any((copy.path, phrase) in phrases for phrase in _phrases(copy.text))

        copies = {copy for copy in self._all() if copy.text.strip() in texts or is_earlier_version(copy)}
        # A memory or a fact goes whole or not at all, so one that says more than this stays.
        staying = {record for record in self._records_among(copies) if not self._records[record] <= copies}
        copies = {copy for copy in copies if self._record_of.get(copy.id) not in staying}
        return PurgePlan(drawer_id, copies, sorted((staying | self._holding(named)) - {copy.id for copy in copies}))

    def _meant_by(self, drawer_id: str) -> set[DrawerVersion]:
        record = self._record_of.get(drawer_id)
        by_place = (_with_its_note(record or drawer_id, list(place)) for place in self._places())
        return self._records[record].union(*by_place) if record else next(filter(None, by_place))

    def _holding(self, named: set[DrawerVersion]) -> set[str]:
        """Drawers with these texts inside, and memories and patterns that came from a passage with them."""
        texts = {copy.text.strip() for copy in named}
        titles = {copy.text.partition("\n")[0] for copy in named if copy.id == copy.part_of}
        sql = """SELECT drawers.id FROM drawers, json_each(?) WHERE instr(text, value)
                 UNION SELECT drawer FROM memories, json_each(?) WHERE instr(passage, value)
                 UNION SELECT drawer FROM patterns, json_each(?)
                 WHERE instr(value, substr(error, 1, min(100, instr(error || char(10), char(10)) - 1)))"""
        return set(column(self._db, sql, [as_list(texts), as_list(texts | titles), as_list(texts)]))

    @cached_property
    def _records(self) -> dict[str, set[DrawerVersion]]:
        """The passages of each typed memory and fact, in all of its versions."""
        records = defaultdict(set)
        for copy in self._all():
            if copy.part_of:
                records[copy.part_of].add(copy)
        return records

    @cached_property
    def _record_of(self) -> dict[str, str]:
        return {copy.id: record for record, copies in self._records.items() for copy in copies}

    def _records_among(self, copies: Iterable[DrawerVersion]) -> set[str]:
        return {self._record_of[copy.id] for copy in copies if copy.id in self._record_of}

    def _all(self) -> Iterator[DrawerVersion]:
        return chain.from_iterable(self._places())

    def _places(self) -> Iterator[Iterator[DrawerVersion]]:
        """The drawers of the store, then of each backup, oldest first, so that a base precedes its differences."""
        yield _copies_in(rows.read(self._db), {}, {})
        paths: dict[str | None, _Paths] = {}
        for manifest in reversed(self._manifests):
            own: _Paths = {} if manifest.base else paths.setdefault(manifest.id, {})
            yield _copies_in(self._backups.own_rows(manifest), own, paths.get(manifest.base, {}))


def _copies_in(content: Iterable[rows.Row], own_paths: _Paths, base_paths: _Paths) -> Iterator[DrawerVersion]:
    """The drawers in some rows, which come by table. It fills `own_paths` from their documents on the way."""
    paths, in_history = ChainMap(own_paths, base_paths), []

    def copy_of(drawer: rows.Fields) -> DrawerVersion:
        return DrawerVersion._make([*map(drawer.get, DrawerVersion._fields[:-1]), paths.get(drawer["document"])])

    for row in content:
        own_paths.update((document["key"], document["path"]) for document in states_in(row, "documents"))
        if row.table == "drawers":
            yield from map(copy_of, drawers_in(row))
        else:
            in_history += drawers_in(row)
    yield from map(copy_of, in_history)


def _with_its_note(drawer_id: str, place: list[DrawerVersion]) -> set[DrawerVersion]:
    """The drawers that an id stands for. As for `forget`, the id that `add` returned stands for all its text,
    and any id of a commit for all its message.

    A section from an instruction file goes whole too, since what would put it back holds all of it.
    """
    named = [copy for copy in place if copy.id == drawer_id]
    is_a_note = named and named[0].path is None and (named[0].position == 0 or named[0].kind == "document")
    if is_a_note or (named and named[0].kind == "commit"):
        return {copy for copy in place if copy.document == named[0].document}
    return set(named)


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = text.split()
    return {tuple(words[start : start + _WORDS_IN_COMMON]) for start in range(len(words) - _WORDS_IN_COMMON + 1)}
