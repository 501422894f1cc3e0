"""The state of one thing that travels, as a CRDT: merging gives the same in any order, and any number of times. No I/O.

Each field is a multi-value register. A write replaces the values that its machine had seen, and values that were
written unaware of each other stand side by side. One of them wins, and the others are its rivals.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Final, NamedTuple

Values = dict[str, Any]

STATE: Final = "state"
REMOVED: Final = "removed"
"""Undone or rolled back. It gives way to an edit that did not know of it."""
HERE: Final = "here"
FORGOTTEN: Final = "forgotten"
PURGED: Final = "purged"
WHOLE: Final = "whole"
"""A field that only comes with all the others. Without it, an edit has outlived the removal of the rest."""
GRAVE: Final = "grave"
"""What is left of something forgotten or purged: enough to keep it out."""

# The fields whose winner is not simply the latest write, each with the order of its values.
_ORDERS: dict[str, Callable[[Any], Any]] = {
    STATE: (REMOVED, HERE, FORGOTTEN, PURGED).index,
    "type": lambda value: value != "drawer",
    "name": lambda value: value,
    "row": lambda value: sum(cell is not None for cell in value.values()),
    **dict.fromkeys(("mentions", "accesses", "accessed_at", "updated_at"), lambda value: value),
}


class Version(NamedTuple):
    time: int
    machine: str
    value: Any

    @property
    def dot(self) -> str:
        return f"{self.time} {self.machine}"


def _parts(dot: str) -> tuple[int, str]:
    time, machine = dot.split()
    return int(time), machine


class Entry(NamedTuple):
    clock: dict[str, int]
    """For each machine, the time of its last write that this entry has seen."""
    writes: dict[str, Values]
    """What still stands of each write, by its time and machine."""

    def versions(self, field: str) -> list[Version]:
        """The values that a field has, the winner first. An edit beats a write that only brought the thing back."""
        order: Callable[[Any], Any] = _ORDERS.get(field, lambda _: 0)
        found = (Version(*_parts(dot), values[field]) for dot, values in self.writes.items() if field in values)
        return sorted(
            found,
            key=lambda one: (order(one.value), WHOLE not in self.writes[one.dot], one.time, one.machine),
            reverse=True,
        )

    def values(self) -> Values:
        if len(self.writes) == 1:
            return dict(*self.writes.values())
        return {field: self.versions(field)[0].value for values in self.writes.values() for field in values}

    def edits(self) -> Values:
        """The values that were written on their own, and not with the whole thing."""
        return Entry(self.clock, {dot: values for dot, values in self.writes.items() if WHOLE not in values}).values()

    def rivals(self) -> Iterator[tuple[str, Version]]:
        """Each value that has lost, once, with its field."""
        for field in sorted(self.values()) if len(self.writes) > 1 else ():
            versions = self.versions(field)
            for place, version in enumerate(versions[1:], 1):
                if all(version.value != better.value for better in versions[:place]):
                    yield field, version

    @property
    def is_purged(self) -> bool:
        return any(values.get(STATE) == PURGED for values in self.writes.values())

    def writers(self) -> set[str]:
        return {_parts(dot)[1] for dot in self.writes}

    def news_since(self, earlier: "Entry") -> Iterator[tuple[str, Version]]:
        for dot, values in self.writes.items():
            if not earlier.has_seen(dot):
                yield from ((field, Version(*_parts(dot), value)) for field, value in values.items())

    def has_seen(self, dot: str) -> bool:
        time, machine = _parts(dot)
        return self.clock.get(machine, 0) >= time

    def written(
        self, machine: str, now: int, changes: Mapping[str, Any], goes: Callable[[str, Version], bool]
    ) -> "Entry":
        """The entry after a write, without the values for which `goes`. It is later than all that it has seen."""
        time = max(now, max(self.clock.values(), default=0) + 1)
        writes = {
            dot: {field: value for field, value in values.items() if not goes(field, Version(*_parts(dot), value))}
            for dot, values in self.writes.items()
        }
        return _tidied(self.clock | {machine: time}, writes | {f"{time} {machine}": dict(changes)})

    def merged(self, other: "Entry") -> "Entry":
        if not (self.clock and other.clock):
            return self if self.clock else other
        writes: dict[str, Values] = {}
        for dot in self.writes.keys() | other.writes.keys():
            ours, theirs = self.writes.get(dot, {}), other.writes.get(dot, {})
            if self.has_seen(dot) and other.has_seen(dot):
                both = ours.keys() & theirs.keys()
                writes[dot] = {field: max(ours[field], theirs[field], key=json.dumps) for field in both}
            else:
                writes[dot] = ours or theirs
        machines = self.clock.keys() | other.clock.keys()
        return _tidied({one: max(self.clock.get(one, 0), other.clock.get(one, 0)) for one in machines}, writes)


EMPTY = Entry({}, {})


def _tidied(clock: dict[str, int], writes: dict[str, Values]) -> Entry:
    """An entry without empty writes. A purge also takes the text of edits that did not know of it."""
    if Entry(clock, writes).is_purged:
        writes = {dot: {f: values[f] for f in (STATE, GRAVE) if f in values} for dot, values in writes.items()}
    return Entry(clock, {dot: values for dot, values in writes.items() if values})


def is_shown(values: Mapping[str, Any]) -> bool:
    """Whether a palace holds the thing."""
    return values.get(STATE) == HERE and WHOLE in values
