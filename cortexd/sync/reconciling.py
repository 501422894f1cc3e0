"""The store and the replica within one transaction of each, and the steps that change an entry or show it.

The replica commits first. Each batch that is applied raises the store's sync mark, so a store whose mark is behind has
lost something of the other machines', by a rollback or by a crash between the two commits, and gets it back.
"""

import sqlite3
from collections.abc import Collection
from dataclasses import dataclass, field

from cortexd.store import dismissals
from cortexd.store.documents import ID_CHARS
from cortexd.sync import fields, graves, reading, replica
from cortexd.sync.entries import EMPTY, FORGOTTEN, GRAVE, HERE, PURGED, STATE, WHOLE, Values, Version, is_shown
from cortexd.sync.projects import PlacedFolders, ProjectMap
from cortexd.sync.reading import ITEM
from cortexd.sync.replica import Member, Tracked
from cortexd.sync.writing import MustWaitError, StoreWriter
from cortexd.text.passages import text_hash


def conflict_id(name: str, field_name: str, rival: Version) -> str:
    return text_hash(ascii((name, field_name, rival.dot)))[:ID_CHARS]


@dataclass
class Outcome:
    """What a round has done."""

    received: int = 0
    restored: int = 0
    notices: list[str] = field(default_factory=list)
    has_moved_wings: bool = False


@dataclass
class Reconciler:
    db: sqlite3.Connection
    state: sqlite3.Connection
    member: Member
    touched: dict[str, None]
    """The names whose rows have changed since they were compared, in that order."""
    purged: Collection[str]
    now: int
    outcome: Outcome

    def __post_init__(self) -> None:
        self.places = ProjectMap(self.db, self.state, self.member)
        self.writer = StoreWriter(self.db, self.places, self.now)

    def read(self, name: str, known: Values) -> tuple[Values | None, bool]:
        """What the store holds under a name, and whether that or what is `known` of it is kept out."""
        found, wing = reading.read(self.db, self.places, name, known if is_shown(known) else {}) or (None, None)
        if not self.member.kept_out:
            return found, False
        heads = (reading.head_of(self.db, end) for end in reading.ends_of(name, found or known))
        wings = [wing, self.places.wing_of(known.get("wing", "")), *(head["wing"] for head in heads if head)]
        return found, any(map(self.places.is_kept_out, filter(None, wings)))

    def is_purged(self, tracked: Tracked) -> bool:
        return tracked.name.startswith(ITEM) and tracked.id in self.purged

    def save(self, tracked: Tracked) -> None:
        values = tracked.entry.values()
        rivals = tracked.entry.rivals() if is_shown(values) else ()
        tracked.has_rivals = any(fields.needs_review(values, name) for name, _ in rivals)
        if tracked.entry.is_purged:
            tracked.theirs = {}
        replica.save(self.state, tracked)

    def write(self, tracked: Tracked, changes: Values, dropped: Collection[str] = ()) -> None:
        """Makes a change of this machine's. A value that waits in review stays until the user has decided."""
        machine, values = self.member.machine, tracked.entry.values()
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
        # A first write has the time of the thing itself: the machine that joins later does not have the later word.
        time = self.now if tracked.entry.clock else min(self.now, changes.get("timestamp", 0))
        time = max(time, tracked.incoming.clock.get(machine, 0) + 1)
        tracked.entry = tracked.entry.written(
            machine, time, changes, lambda name, one: name in replaced and (name, one.dot) not in waiting
        )
        tracked.is_unsent, tracked.waits_for = True, None
        self.save(tracked)

    def bury(self, tracked: Tracked, state: str) -> None:
        """Writes that an item is forgotten or purged."""
        values = tracked.entry.values()
        shown = values if is_shown(values) else {}
        wing = self.places.wing_of(shown.get("wing", "")) or ""
        self.write(tracked, {STATE: state, GRAVE: values.get(GRAVE) or graves.of(tracked.id, shown, wing)})
        self.member.is_unwiped |= state == PURGED

    def show(self, name: str, values: Values) -> None:
        if not is_shown(values):
            self.writer.remove(name)
            graves.dig(self.db, values.get(GRAVE, {}) if values[STATE] == FORGOTTEN else {})
            return
        first = ITEM + values.get("note", "")
        is_later = values.get("type") == fields.PASSAGE and "note" in values and first != name
        is_alone = is_later and replica.get(self.state, first).latest.values().get(STATE, HERE) != HERE
        self.writer.put(name, values, is_alone=is_alone)

    def show_again(self, tracked: Tracked, values: Values) -> None:
        try:
            self.show(tracked.name, values)
            self.writer.flush()
        except MustWaitError as wait:
            if self.read(tracked.name, {})[0] is None:  # or its absence would pass for a removal
                tracked.entry, tracked.incoming, tracked.waits_for = EMPTY, tracked.latest, wait.awaited
                self.save(tracked)

    def follow(self, folders: Collection[Tracked], placed: PlacedFolders) -> None:
        """After these folders were placed, takes their records along out of each wing that was split."""
        self.outcome.notices += placed.notices
        self.outcome.has_moved_wings |= placed.has_moved
        self.places.refresh()
        names = {folder.name for folder in folders}
        for name in (name for wing in placed.split for name in reading.names_in(self.db, wing)):
            tracked = replica.get(self.state, name)
            if (values := tracked.entry.values()).get("wing") in names:
                self.show_again(tracked, values)
