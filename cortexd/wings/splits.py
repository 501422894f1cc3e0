"""Finds wings that seem to be one project, as an earlier release or a worktree without a trace leaves them."""

import os
import shlex
import sqlite3
from itertools import combinations
from typing import NamedTuple

from cortexd.common import remote_paths
from cortexd.mining import projects, repositories
from cortexd.store import drawers, wings
from cortexd.store.wings import WingFolder


class SplitWing(NamedTuple):
    wing: str
    into: str
    reason: str


def found(db: sqlite3.Connection) -> list[SplitWing]:
    """Each is to go into a wing whose folder is there, and of two such into the larger."""
    if not remote_paths.is_local():
        return []
    sizes = {wing["name"]: wing["drawers"] for wing in drawers.wings(db)}
    rows = [row._replace(marks=repositories.present_marks(row)) for row in wings.folders(db) if row.project[-1] != "/"]
    gone = {row.project for row in rows if not os.path.isdir(row.project)}
    names = {row.project: projects.name_of(row.project) for row in rows}
    rows.sort(key=lambda row: (row.project in gone, -sizes.get(row.name, 0)))
    splits: dict[str, SplitWing] = {}
    for kept, other in combinations(rows, 2):
        is_open = kept.name != other.name and kept.name not in splits and other.name not in splits
        is_a_lost_namesake = other.project in gone and names[kept.project] == names[other.project]
        if is_open and other.name in sizes and (reason := _why_one(kept, other, is_a_lost_namesake=is_a_lost_namesake)):
            splits[other.name] = SplitWing(other.name, kept.name, reason)
    return list(splits.values())


def _why_one(one: WingFolder, other: WingFolder, *, is_a_lost_namesake: bool) -> str | None:
    if one.marks.remotes and other.marks.remotes:
        return "they have the same remote" if repositories.share_a_remote(one.marks, other.marks) else None
    if repositories.is_same(one.project, one.marks, other):
        return "they hold the same repository"
    if repositories.is_telling(one.marks) and repositories.is_telling(other.marks):
        return None
    return "a folder that is gone had the same name" if is_a_lost_namesake else None


def proposal(split: SplitWing) -> str:
    command = shlex.join(["cortex", "wing", "merge", split.wing, split.into])
    return f"The wings {split.wing} and {split.into} seem to be one project: {split.reason}. If so, run `{command}`."
