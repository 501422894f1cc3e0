"""Writes into the entries what has changed in the store."""

from collections.abc import Collection

from cortexd.store import checksums
from cortexd.store.purges import PurgeList
from cortexd.sync import fields, graves, reading, replica
from cortexd.sync.entries import FORGOTTEN, GRAVE, HERE, PURGED, REMOVED, STATE, Values, is_shown
from cortexd.sync.reading import ITEM
from cortexd.sync.reconciling import Reconciler
from cortexd.sync.replica import Tracked

_TAKING_BACK = {"undo", "rollback"}
_REMOVED_ONE_BY_ONE = ("link/", "guard/", "dismissal/")


def capture_folders(both: Reconciler) -> None:
    for name, changes in list(both.places.changes(both.now)):
        both.write(replica.get(both.state, name), changes)
    both.places.refresh()


def capture_purges(both: Reconciler, listed: PurgeList) -> None:
    """Sends the purges of what has travelled. That of a conversation's edits has only an id, and always goes."""
    for drawer in (drawer for drawer in listed.drawers if drawer.id):
        tracked = replica.get(both.state, ITEM + drawer.id)
        if (tracked.entry.clock or not drawer.text_hash) and not (tracked.entry.is_purged or tracked.latest.is_purged):
            both.bury(tracked, PURGED)


def capture(both: Reconciler, name: str, operations: Collection[str]) -> None:
    """`operations` are the kinds of those that have run since the last comparison."""
    tracked = replica.get(both.state, name)
    values = tracked.entry.values()
    found, is_kept_out = both.read(name, values)
    if is_kept_out or both.is_purged(tracked):
        return
    if found is not None:
        _capture_present(both, tracked, values, found)
    elif not is_shown(values) or _is_only_left_out(both, name, values):
        return
    elif name.startswith(ITEM) and graves.is_dug(both.db, tracked.id, values):
        both.bury(tracked, FORGOTTEN)
    elif tracked.entry.writers() - {both.member.machine} and _went_unasked(both, name, values, operations):
        both.outcome.restored += 1
        both.show_again(tracked, values)
    else:
        both.write(tracked, {STATE: REMOVED})


def _went_unasked(both: Reconciler, name: str, values: Values, operations: Collection[str]) -> bool:
    """Whether something only went along with a step of this machine's own, such as an undone mine or an ignore rule."""
    first = reading.head_of(both.db, values.get("note", ""))
    if first and first["part_of"]:  # an edit has made a memory of its note
        return False
    if not _TAKING_BACK.isdisjoint(operations):
        return not name.startswith(_REMOVED_ONE_BY_ONE)
    return fields.is_a_turn(values) and "unwatch" not in operations


def _capture_present(both: Reconciler, tracked: Tracked, values: Values, found: Values) -> None:
    name = tracked.name
    if is_shown(values):
        changes, dropped = fields.difference(values, found)
        if not (changes or dropped):
            return
        if name.startswith(ITEM) and (head := reading.head_of(both.db, tracked.id)):
            checksums.check_record(both.db, head)  # or a changed byte would pass for an edit
    elif values.get(STATE) == FORGOTTEN and not fields.is_a_turn(found) and graves.is_dug(both.db, tracked.id, found):
        both.writer.remove(name)  # learned anew under its old id
        return
    elif not all(reading.head_of(both.db, end) for end in reading.ends_of(name, found)):
        return
    else:  # an edit that has outlived the removal stands
        edits = {key: value for key, value in tracked.entry.edits().items() if key not in (GRAVE, "type")}
        changes, dropped = found | edits, {GRAVE}
        if name.startswith(ITEM):
            both.touched |= dict.fromkeys(reading.dependents(both.db, tracked.id))
    both.write(tracked, changes | {STATE: HERE}, dropped)
    if len(tracked.entry.writes) > 1 and any(fields.difference(now := tracked.entry.values(), found)):
        both.show_again(tracked, now)


def _is_only_left_out(both: Reconciler, name: str, values: Values) -> bool:
    """Whether a link or a failure is missing for want of an end that waits, or because a fork has counted it."""
    absent = (end for end in reading.ends_of(name, values) if not (end in both.purged or reading.head_of(both.db, end)))
    ends = (replica.get(both.state, ITEM + end) for end in absent)
    if any(end.incoming.clock or not end.entry.clock for end in ends):
        return True
    return name.startswith("failure/") and reading.is_counted_by_a_fork(both.db, values["row"])
