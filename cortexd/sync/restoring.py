"""Gives the store back what other machines wrote after its sync mark. One without a mark was damaged, and gets all."""

from cortexd.store import sync_mark
from cortexd.store.database import column
from cortexd.sync import capturing, fields, graves, replica
from cortexd.sync.entries import GRAVE, HERE, STATE, Values, is_shown
from cortexd.sync.projects import FOLDERS
from cortexd.sync.reconciling import Reconciler
from cortexd.sync.replica import Tracked


def restore_if_behind(both: Reconciler) -> None:
    if (mark := sync_mark.get(both.db)) is None or mark < both.member.mark:
        restore_folders(both, mark)
        sql = f"SELECT name FROM entries WHERE entry NOT NULL AND NOT ({FOLDERS}) AND arrived > ? ORDER BY key"
        for name in column(both.state, sql, [-1 if mark is None else mark]):
            _restore(both, replica.get(both.state, name), mark)
        sync_mark.put(both.db, both.member.mark)


def restore_folders(both: Reconciler, mark: int | None) -> None:
    """Also those of this machine that a rollback has taken, since records name their wing by them."""
    missing, shown = both.places.missing(), replica.select(both.state, f"{FOLDERS} AND entry NOT NULL")
    lost = [
        Tracked(one.name, entry=one.entry) for one in shown if mark is None or one.arrived > mark or one.name in missing
    ]
    for group in both.places.in_groups(lost):
        if placed := both.places.place(group):
            both.follow(group, placed)
    capturing.capture_folders(both)


def _restore(both: Reconciler, tracked: Tracked, mark: int | None) -> None:
    values = tracked.entry.values()
    found, is_kept_out = both.read(tracked.name, values)
    wanted = values if mark is None else _with_theirs(tracked, values, found, mark)
    is_in_part = wanted.get(STATE, HERE) == HERE and not is_shown(wanted)
    if is_in_part or both.is_purged(tracked) or (is_kept_out and graves.is_dug(both.db, tracked.id, values)):
        return
    if is_shown(wanted):
        graves.lift(both.db, values.get(GRAVE, {}))
    is_in_both = found is not None and is_shown(wanted)
    both.outcome.restored += (
        any(fields.difference(wanted, found or {})) if is_in_both else bool(found) != is_shown(wanted)
    )
    both.show_again(tracked, wanted)
    both.touched[tracked.name] = None


def _with_theirs(tracked: Tracked, values: Values, found: Values | None, mark: int) -> Values:
    """What the store holds, or else held, with each field that others have written since the mark."""
    lost = {name: [value] for name, value in values.items() if tracked.born > mark and name not in tracked.theirs}
    lost |= {name: value for name, (written_at, *value) in tracked.theirs.items() if written_at > mark}
    present = fields.of_a_passage(values) | found | {STATE: HERE} if found else values
    kept = {name: value for name, value in present.items() if name not in lost or name == STATE}
    return kept | {name: value[0] for name, value in lost.items() if value}
