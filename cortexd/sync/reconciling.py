"""Brings the store and the replica into line, within one transaction of each.

The replica commits first. Each batch that is applied raises the store's sync mark, so a store whose mark is behind has
lost something of the other machines', by a rollback or by a crash between the two commits, and gets it back.
"""

import sqlite3
from collections.abc import Collection
from dataclasses import dataclass, field

from cortexd.forgetting import removal
from cortexd.store import dismissals, operations
from cortexd.store.database import scalar
from cortexd.store.documents import ID_CHARS
from cortexd.sync import fields, graves, reading, replica
from cortexd.sync.entries import EMPTY, FORGOTTEN, GRAVE, HERE, PURGED, REMOVED, STATE, WHOLE, Values, Version, is_shown
from cortexd.sync.projects import FOLDERS, ProjectMap
from cortexd.sync.reading import ITEM
from cortexd.sync.replica import Membership, Tracked
from cortexd.sync.writing import MustWaitError, StoreWriter
from cortexd.text.passages import text_hash

KEPT_OUT = "a project that is kept out"
_DECIDED_ALONE = ("link/", "guard/", "dismissal/")


def conflict_id(name: str, field_name: str, rival: Version) -> str:
    return text_hash(ascii((name, field_name, rival.dot)))[:ID_CHARS]


@dataclass
class Outcome:
    """What a round has done."""

    received: int = 0
    restored: int = 0
    senders: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)
    has_moved_wings: bool = False


@dataclass
class Reconciler:
    db: sqlite3.Connection
    state: sqlite3.Connection
    member: Membership
    touched: dict[str, None]
    """The names whose rows have changed since they were compared, in that order."""
    purged: Collection[str]
    now: int
    outcome: Outcome

    def __post_init__(self) -> None:
        self.places = ProjectMap(self.db, self.state, self.member)
        self.writer = StoreWriter(self.db, self.places, self.now)
        self.arrivals: list[str] = []
        """The links, and the things that were new here, which `apply` has put into the store."""

    def _save(self, tracked: Tracked) -> None:
        values = tracked.entry.values()
        rivals = tracked.entry.rivals() if is_shown(values) else ()
        tracked.has_rivals = any(fields.needs_review(values, name) for name, _ in rivals)
        if tracked.entry.is_purged:
            tracked.theirs = {}
        replica.save(self.state, tracked)

    def write(self, tracked: Tracked, changes: Values, dropped: Collection[str] = ()) -> None:
        """Makes a change of this machine's. A value that waits in review stays until the user has decided."""
        values = tracked.entry.values()
        is_going = changes.get(STATE, HERE) != HERE
        replaced = {STATE, *dropped, *(() if WHOLE in changes else changes), *(values if is_going else ())}
        rivals = [] if is_going else [pair for pair in tracked.entry.rivals() if fields.needs_review(values, pair[0])]
        waiting = {
            (name, rival.dot)
            for name, rival in rivals
            if rival.value != changes.get(name)
            and not dismissals.among(self.db, [conflict_id(tracked.name, name, rival)])
        }
        for name in replaced if tracked.born else ():
            tracked.theirs.setdefault(name, [tracked.born, *([values[name]] if name in values else [])])
        # What two machines held before they met has no order in time, and the later join is not the later word.
        time = max(self.now if tracked.entry.clock else 0, tracked.incoming.clock.get(self.member.machine, 0) + 1)
        tracked.entry = tracked.entry.written(
            self.member.machine, time, changes, lambda name, one: name in replaced and (name, one.dot) not in waiting
        )
        tracked.is_unsent, tracked.waits_for = True, None
        self._save(tracked)

    def bury(self, tracked: Tracked, state: str, values: Values) -> None:
        wing = self.places.wing_of(values["wing"]) if "wing" in values else ""
        grave = values.get(GRAVE) or graves.of(
            tracked.name.removeprefix(ITEM), values if is_shown(values) else {}, wing or ""
        )
        self.write(tracked, {STATE: state, GRAVE: grave})
        self.member.is_unwiped |= state == PURGED

    def capture_folders(self) -> None:
        for name, changes in list(self.places.changes(self.now)):
            self.write(replica.get(self.state, name), changes)
        self.places.refresh()

    def _is_kept_out(self, name: str, values: Values, wing: str | None) -> bool:
        if not self.member.kept_out:
            return False
        heads = (reading.head_of(self.db, end) for end in reading.ends_of(name, values))
        wings = [wing, self.places.wing_of(values.get("wing", "")), *(h["wing"] for h in heads if h)]
        return any(map(self.places.is_kept_out, filter(None, wings)))

    def capture(self, name: str, *, was_reverted: bool = False) -> None:
        """Writes into an entry what has changed in the store. After an undo or a rollback, others' work stays."""
        tracked = replica.get(self.state, name)
        values, item_id = tracked.entry.values(), name.removeprefix(ITEM)
        found, wing = reading.read(self.db, self.places, name, values if is_shown(values) else {}) or (None, None)
        if item_id in self.purged or self._is_kept_out(name, found or values, wing):
            return
        if found is not None:
            self._capture_present(tracked, values, found)
        elif not is_shown(values) or self._is_only_left_out(name, values):
            return
        elif name.startswith(ITEM) and graves.is_dug(self.db, item_id, values):
            self.bury(tracked, FORGOTTEN, values)
        elif was_reverted and tracked.entry.writers() - {self.member.machine} and not name.startswith(_DECIDED_ALONE):
            self.outcome.restored += 1
            self._show_again(tracked, values)
        else:
            self.write(tracked, {STATE: REMOVED})

    def _capture_present(self, tracked: Tracked, values: Values, found: Values) -> None:
        name = tracked.name
        if is_shown(values):
            changes, dropped = fields.difference(values, found)
            if not (changes or dropped):
                return
        elif (
            values.get(STATE) == FORGOTTEN
            and not fields.is_a_turn(found)
            and graves.is_dug(self.db, name[len(ITEM) :], found)
        ):
            self.writer.remove(name)  # learned anew under its old id
            return
        elif not all(reading.head_of(self.db, end) for end in reading.ends_of(name, found)):
            return
        else:  # an edit that has outlived the removal stands
            edits = {key: value for key, value in tracked.entry.edits().items() if key not in (GRAVE, "type")}
            changes, dropped = found | edits, {GRAVE}
            if name.startswith(ITEM):
                self.touched |= dict.fromkeys(reading.dependents(self.db, name.removeprefix(ITEM)))
        self.write(tracked, changes | {STATE: HERE}, dropped)
        if len(tracked.entry.writes) > 1 and any(fields.difference(now := tracked.entry.values(), found)):
            self._show_again(tracked, now)

    def _is_only_left_out(self, name: str, values: Values) -> bool:
        """Whether a link or a failure is missing for want of an end that waits, or because a fork has counted it."""
        ends = (replica.get(self.state, ITEM + end) for end in reading.ends_of(name, values))
        fork_mark = values["row"].get("fork_mark") if "row" in values else None
        sql = "SELECT 1 FROM occurrences WHERE fork_mark = ? AND 'failure/' || mark != ?"
        return any(end.incoming.clock or not end.entry.clock for end in ends) or scalar(self.db, sql, [fork_mark, name])

    def _show(self, name: str, values: Values) -> None:
        if not is_shown(values):
            self.writer.remove(name)
            graves.dig(self.db, values.get(GRAVE, {}) if values[STATE] == FORGOTTEN else {})
            return
        first = ITEM + values.get("note", "")
        is_later = values.get("type") == fields.PASSAGE and "note" in values and first != name
        is_alone = is_later and replica.get(self.state, first).latest.values().get(STATE, HERE) != HERE
        self.writer.put(name, values, is_alone=is_alone)

    def _show_again(self, tracked: Tracked, values: Values) -> None:
        try:
            self._show(tracked.name, values)
            self.writer.flush()
        except MustWaitError as wait:
            if not reading.read(self.db, self.places, tracked.name, {}):  # or its absence would pass for a removal
                tracked.entry, tracked.incoming, tracked.waits_for = EMPTY, tracked.latest, wait.awaited
                self._save(tracked)

    def restore(self, tracked: Tracked, mark: int | None) -> None:
        """Gives the store back what others wrote after its mark. A store without one was damaged, and gets all back."""
        values = wanted = tracked.entry.values()
        found, wing = reading.read(self.db, self.places, tracked.name, values) or (None, None)
        if mark is not None:
            lost = {name: [value] for name, value in values.items() if tracked.born > mark}
            for name, (written_at, *value) in tracked.theirs.items():
                lost.pop(name, None)
                lost |= {name: value} if written_at > mark else {}
            present = fields.of_a_passage(values) | found if found else values
            wanted = {name: value for name, value in present.items() if name not in lost}
            wanted |= {STATE: HERE} if found else {}
            wanted |= {name: value[0] for name, value in lost.items() if value}
        if self._is_kept_out(tracked.name, wanted, wing) or tracked.name.removeprefix(ITEM) in self.purged:
            return
        if is_shown(wanted):
            graves.lift(self.db, values.get(GRAVE, {}))
        elif wanted.get(STATE, HERE) == HERE:
            return
        self.outcome.restored += (
            any(fields.difference(wanted, found)) if found and is_shown(wanted) else bool(found) != is_shown(wanted)
        )
        self._show_again(tracked, wanted)
        self.touched[tracked.name] = None

    def restore_folders(self, mark: int | None) -> None:
        missing = self.places.missing()
        lost = [
            one
            for one in replica.select(self.state, f"{FOLDERS} AND entry NOT NULL")
            if mark is None or one.arrived > mark or one.name in missing
        ]
        self._place([Tracked(one.name, entry=one.entry) for one in lost], None)

    def apply_folders(self, mark: int) -> None:
        due = list(replica.select(self.state, f"{FOLDERS} AND incoming NOT NULL AND waits_for IS NULL"))
        self._place(due, mark)

    def _place(self, due: list[Tracked], mark: int | None) -> None:
        for group in self.places.in_groups(due):
            placed = self.places.place(group)
            for tracked in group if mark else ():
                if placed is None:
                    tracked.waits_for = KEPT_OUT
                    self._save(tracked)
                else:
                    self._settle(tracked, mark or 0)
            if placed is None:
                continue
            self.outcome.notices += placed[0]
            self.outcome.has_moved_wings = True
            self.places.refresh()
            names = {tracked.name for tracked in group}
            for name in (name for wing in placed[1] for name in reading.names_in(self.db, wing)):
                if (values := (tracked := replica.get(self.state, name)).entry.values()).get("wing") in names:
                    self._show_again(tracked, values)
        if due:
            self.capture_folders()

    def _settle(self, tracked: Tracked, mark: int) -> None:
        """Notes that the store now shows what has come, and which fields that gave."""
        before, after = tracked.entry, tracked.latest
        old, new = before.values(), after.values()
        news = list(after.news_since(before)) if before.clock else []
        given = {name for name, version in news if new[name] == version.value}
        for name in given | {name for name in old if name not in new or new[name] != old[name]}:
            tracked.theirs[name] = [mark, *([new[name]] if name in new else [])]
        self.outcome.senders |= ({one.machine for _, one in news} or after.writers()) - {self.member.machine}
        tracked.born, tracked.arrived = tracked.born if before.clock else mark, mark
        tracked.entry, tracked.incoming, tracked.waits_for = after, EMPTY, None
        self._save(tracked)
        replica.wake(self.state, tracked.name)

    def apply(self, due: list[Tracked], operation: operations.OpenOperation, *, is_bulk: bool) -> None:
        """Puts what has come into the store. What mining would not record in history, this does not either."""
        merged = [(tracked, tracked.latest.values()) for tracked in due]
        is_quiet = [_only_follows(tracked, values, is_bulk=is_bulk) for tracked, values in merged]
        with operations.unrecorded(operation):
            self._apply_all([pair for pair, quiet in zip(merged, is_quiet, strict=True) if quiet], operation.key)
        decided = [pair for pair, quiet in zip(merged, is_quiet, strict=True) if not quiet]
        heads = (reading.head_of(self.db, one.name[len(ITEM) :]) for one, new in decided if new[STATE] == FORGOTTEN)
        turns = [
            head["key"] for head in heads if head and head["speaker"] and not self.places.is_kept_out(head["wing"])
        ]
        cascade = removal.cascade_of(self.db, turns, None) if turns else None
        self._apply_all(decided, operation.key)
        if cascade:  # this machine may have learned more from those turns than the one that forgot them knew
            removal.remove_for_good(self.db, removal.keys_of(self.db, cascade))
            removal.redact(self.db, cascade)

    def _apply_all(self, merged: list[tuple[Tracked, Values]], mark: int) -> None:
        shown = []
        for tracked, values in merged:
            try:
                if self._apply(tracked, values, mark):
                    shown.append(tracked.name)
            except MustWaitError as wait:
                tracked.waits_for = wait.awaited
                self._save(tracked)
        self.writer.flush()
        for name in shown:
            self.touched.pop(name, None)

    def _apply(self, tracked: Tracked, values: Values, mark: int) -> bool:
        """Returns whether the store is now just as the entry says."""
        name, before = tracked.name, tracked.entry.values()
        item_id, is_an_item = name.removeprefix(ITEM), name.startswith(ITEM)
        if values[STATE] != PURGED and self.member.kept_out:
            _, wing = reading.read(self.db, self.places, name, before) or (None, None)
            if self._is_kept_out(name, values, wing):
                raise MustWaitError(KEPT_OUT)
        is_new = is_shown(values) and not is_shown(before)
        if refusal := is_an_item and values[STATE] != PURGED and self._refusal(item_id, values, before):
            self._settle(tracked, mark)
            self.bury(tracked, refusal, values)
            graves.dig(self.db, tracked.entry.values()[GRAVE] if refusal == FORGOTTEN else {})
            return True
        is_in_part = values[STATE] == HERE and not is_shown(values)
        if not is_in_part:
            self._show(name, values)
        if values[STATE] in (HERE, REMOVED):
            graves.lift(self.db, before.get(GRAVE, {}))
        self._settle(tracked, mark)
        self.member.is_unwiped |= values[STATE] == PURGED
        self.outcome.received += is_shown(values) or is_shown(before)
        self.arrivals += [name] * is_new
        if is_in_part:  # a machine that still holds the rest sends it again
            self.touched[name] = None
        return not is_in_part

    def _refusal(self, item_id: str, values: Values, before: Values) -> str | None:
        """What was forgotten or purged here before the machines shared it stays so, and goes from the others too."""
        if item_id in self.purged:
            return PURGED
        if before.get(STATE) in (FORGOTTEN, PURGED) or is_shown(before) or not is_shown(values):
            return None
        wing = self.places.wing_of(values["wing"]) or ""
        is_buried = graves.is_dug(self.db, item_id, values) or graves.would_not_be_learned(self.db, values, wing)
        return FORGOTTEN if is_buried and not reading.head_of(self.db, item_id) else None


def _only_follows(tracked: Tracked, values: Values, *, is_bulk: bool) -> bool:
    if not is_shown(values):
        return False
    is_new = not is_shown(tracked.entry.values())
    return "row" in values or fields.is_a_handoff(values) or (is_new and (is_bulk or fields.is_a_turn(values)))
