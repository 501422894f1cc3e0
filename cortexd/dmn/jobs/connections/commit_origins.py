"""Tells which conversation made a commit. In doubt it is none."""

import sqlite3
from collections import defaultdict
from typing import NamedTuple

from cortexd.common.dates import DAY
from cortexd.store import work_steps
from cortexd.store.database import IN_LIST, as_list, column, scalar

REACH_SECONDS = DAY
"""How long before a commit its conversation may have worked on it."""
_CLOCK_SECONDS = 5
_BY_HAND_SECONDS = 2 * 3600
"""How long after the agent's last edit the user may commit it by hand."""
_MIN_SHARE_OF_FILES = 0.5
_MIN_LEAD = 2


class CommitOrigin(NamedTuple):
    conversation: str
    began_at: int
    """When it first edited one of the commit's files, or else committed."""
    strength: float


class _Edits(NamedTuple):
    paths: set[str]
    times: list[int]


def origin_of(db: sqlite3.Connection, commit: sqlite3.Row) -> CommitOrigin | None:
    """`commit` is its first drawer. Hashes decide nothing, since a rebase changes them and keeps the author's date."""
    time = commit["timestamp"]
    files = column(db, "SELECT path FROM commit_files WHERE document = ?", [commit["document"]])
    edits = _uncommitted_edits(db, commit, files)
    if len(committers := _committers(db, commit, set(edits))) == 1:
        conversation = committers.pop()
        return CommitOrigin(conversation, min(edits[conversation].times) if conversation in edits else time, 1.0)
    if committers or not edits:
        return None
    (conversation, own), *others = sorted(edits.items(), key=lambda item: -len(item[1].paths))
    share, runner_up = len(own.paths) / len(files), len(others[0][1].paths) if others else 0
    is_clear = share >= _MIN_SHARE_OF_FILES and len(own.paths) >= _MIN_LEAD * runner_up
    if is_clear and time - max(own.times) <= _BY_HAND_SECONDS:
        return CommitOrigin(conversation, min(own.times), round(0.9 * share, 3))
    return None


def _committers(db: sqlite3.Connection, commit: sqlite3.Row, editors: set[str]) -> set[str]:
    """The conversations that ran `git commit` just then, or else earlier with this subject."""
    time, subject = commit["timestamp"], work_steps.subject_mark(commit["text"])
    sql = "SELECT * FROM work_steps WHERE wing = ? AND path IS NULL AND timestamp BETWEEN ? AND ?"
    runs = db.execute(sql, [commit["wing"], time - REACH_SECONDS, time + _CLOCK_SECONDS]).fetchall()
    then = [run for run in runs if time <= run["ended_at"] + _CLOCK_SECONDS]
    return (
        {run["conversation"] for run in then if run["subject"] == subject}
        or {run["conversation"] for run in then} & editors
        or {run["conversation"] for run in runs if run["subject"] == subject} & editors
    )


def _uncommitted_edits(db: sqlite3.Connection, commit: sqlite3.Row, files: list[str]) -> dict[str, _Edits]:
    """By conversation, the edits of a commit's files since each was last committed."""
    time, found = commit["timestamp"], defaultdict[str, _Edits](lambda: _Edits(set(), []))
    sql = f"""SELECT conversation, path, timestamp FROM work_steps
              WHERE wing = ? AND path {IN_LIST} AND timestamp BETWEEN ? AND ?"""
    steps = db.execute(sql, [commit["wing"], as_list(files), time - REACH_SECONDS, time]).fetchall()
    sql = """SELECT max(changed.timestamp) FROM commit_files AS changed CROSS JOIN drawers USING (document)
             WHERE changed.path = ? AND changed.timestamp BETWEEN ? AND ? AND +wing = ?"""
    paths = {step["path"] for step in steps}
    committed = {path: scalar(db, sql, [path, time - REACH_SECONDS, time - 1, commit["wing"]]) or 0 for path in paths}
    for conversation, path, edited_at in steps:
        if edited_at > committed[path]:
            found[conversation].paths.add(path)
            found[conversation].times.append(edited_at)
    return dict(found)
