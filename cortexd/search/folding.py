"""Picks one drawer from each group of duplicates and from each memory: the one that suits the question best."""

import sqlite3
from collections.abc import Container, Iterable, Mapping, Sequence

from cortexd.store import drawers, folds
from cortexd.text.commit_messages import are_repeats

_WIDEST = 8


def groups_of(db: sqlite3.Connection, keys: Sequence[int]) -> dict[int, str]:
    """A name for the fold, or else the memory, of each drawer that is in one."""
    return drawers.memories_of(db, keys) | folds.of_drawers(db, keys)


def crowding(candidates: int, fold_of: Mapping[int, str]) -> int:
    """How many times more candidates it takes to get as many distinct ones."""
    distinct = candidates - len(fold_of) + len(set(fold_of.values()))
    return min(_WIDEST, round(candidates / distinct)) if fold_of else 1


def one_of_each(db: sqlite3.Connection, ranked: Sequence[sqlite3.Row], superseded: Container[int]) -> set[int]:
    """The keys to show, of rows that come best first."""
    names = folds.of_drawers(db, (row["key"] for row in ranked))
    members: dict[str | int, list[sqlite3.Row]] = {}
    for row in ranked:
        members.setdefault(names.get(row["key"], row["key"]), []).append(row)
    shown = set()
    for rows in members.values():
        # If the last copy was superseded, the older ones must not keep its place.
        last = max(rows, key=lambda row: (row["timestamp"], row["key"]))
        shown.add((last if last["key"] in superseded else rows[0])["key"])
    return shown - _repeated_commits(ranked) - _further_passages(row for row in ranked if row["key"] in shown)


def _further_passages(ranked: Iterable[sqlite3.Row]) -> set[int]:
    """The passages of each memory after its best."""
    best: dict[int, int] = {}
    in_memories = [row for row in ranked if not row["is_in_a_file"]]
    return {row["key"] for row in in_memories if best.setdefault(row["document"], row["key"]) != row["key"]}


def _repeated_commits(ranked: Sequence[sqlite3.Row]) -> set[int]:
    """The commits that a better placed one repeats, as on a branch that was squashed or in a second clone."""
    kept: list[sqlite3.Row] = []
    repeated = set()
    for row in filter(lambda row: row["message"], ranked):
        if any(are_repeats(row["message"], other["message"]) for other in kept if other["wing"] == row["wing"]):
            repeated.add(row["key"])
        else:
            kept.append(row)
    return repeated
