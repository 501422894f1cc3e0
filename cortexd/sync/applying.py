"""Puts what has come into the store, a batch at a time. Each batch is an operation."""

from cortexd.common.phrases import counted, first_few
from cortexd.forgetting import removal
from cortexd.store import operations, sync_mark
from cortexd.store.database import scalar
from cortexd.sync import capturing, fields, graves, reading, replica, twins
from cortexd.sync.entries import EMPTY, FORGOTTEN, GRAVE, HERE, PURGED, REMOVED, STATE, Values, is_shown
from cortexd.sync.projects import FOLDER, FOLDERS
from cortexd.sync.reading import ITEM
from cortexd.sync.reconciling import Reconciler
from cortexd.sync.replica import DUE, KEPT_OUT, Tracked
from cortexd.sync.writing import MustWaitError

_Merged = list[tuple[Tracked, Values]]


def apply_batch(both: Reconciler, size: int, *, is_bulk: bool) -> bool:
    """Returns whether more is due. All of the store must have been compared first."""
    with operations.recording(both.db, sync_mark.OPERATION, both.now) as operation:
        batch = _Batch(both, operation.key)
        batch.apply_folders()
        if both.touched.keys() <= {FOLDER}:  # or a wing was moved, and what it holds must be compared again
            due = replica.select(both.state, f"{DUE} AND NOT ({FOLDERS}) ORDER BY key LIMIT {size}")
            quiet, decided = _Merged(), _Merged()
            for tracked in due:
                values = tracked.latest.values()
                (quiet if _only_follows(tracked, values, is_bulk=is_bulk) else decided).append((tracked, values))
            with operations.unrecorded(operation):
                batch.apply_all(quiet)
            batch.apply_with_cascade(decided)
            twins.settle(both.db, both.writer, batch.new, both.now)
        senders = first_few(sorted(map(both.member.name_of, batch.senders))) or "another machine"
        operation.summary = f"Took {counted(max(1, batch.count), 'change')} from {senders}"
    both.outcome.received += batch.count
    both.member.mark = operation.key
    sync_mark.put(both.db, operation.key)
    return bool(scalar(both.state, f"SELECT 1 FROM entries WHERE {DUE}"))


def _only_follows(tracked: Tracked, values: Values, *, is_bulk: bool) -> bool:
    """Whether history leaves a change out, as it would if it came by mining."""
    is_new = not is_shown(tracked.entry.values())
    is_derived = "row" in values or fields.is_a_handoff(values)
    return is_shown(values) and (is_derived or (is_new and (is_bulk or fields.is_a_turn(values))))


class _Batch:
    def __init__(self, both: Reconciler, mark: int) -> None:
        self._both, self._mark = both, mark
        self.count = 0
        self.senders: set[str] = set()
        self.new: list[str] = []

    def apply_folders(self) -> None:
        both = self._both
        groups = both.places.in_groups(list(replica.select(both.state, f"{FOLDERS} AND {DUE}")))
        for group in groups:
            if placed := both.places.place(group):
                for tracked in group:
                    self._settle(tracked)
                both.follow(group, placed)
            else:
                for tracked in group:
                    self._put_off(tracked, KEPT_OUT)
        if groups:
            capturing.capture_folders(both)

    def apply_with_cascade(self, merged: _Merged) -> None:
        """This machine may have learned more from a turn than the one that forgot it knew."""
        db, places = self._both.db, self._both.places
        heads = (reading.head_of(db, tracked.id) for tracked, values in merged if values[STATE] == FORGOTTEN)
        turns = [head["key"] for head in heads if head and head["speaker"] and not places.is_kept_out(head["wing"])]
        cascade = removal.cascade_of(db, turns, None) if turns else None
        self.apply_all(merged)
        if cascade:
            removal.remove_for_good(db, removal.keys_of(db, cascade))
            removal.redact(db, cascade)

    def apply_all(self, merged: _Merged) -> None:
        shown = []
        for tracked, values in merged:
            try:
                shown += [tracked.name] * self._apply(tracked, values)
            except MustWaitError as wait:
                self._put_off(tracked, wait.awaited)
        self._both.writer.flush()
        for name in shown:
            self._both.touched.pop(name, None)

    def _put_off(self, tracked: Tracked, awaited: str) -> None:
        tracked.waits_for = awaited
        self._both.save(tracked)

    def _apply(self, tracked: Tracked, values: Values) -> bool:
        """Returns whether the store is now just as the entry says."""
        both, before = self._both, tracked.entry.values()
        if values[STATE] != PURGED and self._refuse(tracked, values, before):
            return True
        is_in_part = values[STATE] == HERE and not is_shown(values)
        if is_in_part:  # a machine that still holds the rest sends it again
            both.touched[tracked.name] = None
        else:
            both.show(tracked.name, values)
        if values[STATE] in (HERE, REMOVED):
            graves.lift(both.db, before.get(GRAVE, {}))
        self._settle(tracked)
        both.member.is_unwiped |= values[STATE] == PURGED
        self.count += is_shown(values) or is_shown(before)
        self.new += [tracked.name] * (is_shown(values) and not is_shown(before))
        return not is_in_part

    def _refuse(self, tracked: Tracked, values: Values, before: Values) -> bool:
        """What was forgotten or purged here before the machines shared it stays so, and goes from the others too."""
        both, ends = self._both, reading.ends_of(tracked.name, values)
        if both.is_purged(tracked):
            self._settle(tracked)
            both.bury(tracked, PURGED)
        elif any(end in both.purged for end in ends) and fields.members(values, "metadata"):  # which may quote it
            self._settle(tracked)
            both.write(tracked, {STATE: REMOVED})
            both.member.is_unwiped = True
        elif both.member.kept_out and both.read(tracked.name, values)[1]:
            raise MustWaitError(KEPT_OUT)
        elif self._was_forgotten_here(tracked, values, before):
            self._settle(tracked)
            both.bury(tracked, FORGOTTEN)
            graves.dig(both.db, tracked.entry.values()[GRAVE])
        else:
            return False
        return True

    def _was_forgotten_here(self, tracked: Tracked, values: Values, before: Values) -> bool:
        db, is_known = self._both.db, is_shown(before) or before.get(STATE) in (FORGOTTEN, PURGED)
        if is_known or not (tracked.name.startswith(ITEM) and is_shown(values)):
            return False
        wing = self._both.places.wing_of(values["wing"]) or ""
        is_buried = graves.is_dug(db, tracked.id, values) or graves.would_not_be_learned(db, values, wing)
        return is_buried and not reading.head_of(db, tracked.id)

    def _settle(self, tracked: Tracked) -> None:
        """Notes that the store now shows what has come, and which fields that gave."""
        before, after, mark = tracked.entry, tracked.latest, self._mark
        old, new = before.values(), after.values()
        news = list(after.news_since(before)) if before.clock else []
        given = {name for name, version in news if new[name] == version.value}
        for name in given | {name for name in old if name not in new or new[name] != old[name]}:
            tracked.theirs[name] = [mark, *([new[name]] if name in new else [])]
        self.senders |= ({one.machine for _, one in news} or after.writers()) - {self._both.member.machine}
        tracked.born, tracked.arrived = tracked.born if before.clock else mark, mark
        tracked.entry, tracked.incoming, tracked.waits_for = after, EMPTY, None
        self._both.save(tracked)
        replica.wake(self._both.state, tracked.name)
