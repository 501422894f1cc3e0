"""Notes which files a conversation edited and when it committed. Like mining, that is no operation."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache

from cortexd.agents.event import ToolStep
from cortexd.common.lazy_regex import regex
from cortexd.common.paths import is_within
from cortexd.mining import projects
from cortexd.palace import Palace
from cortexd.store import purges, work_steps
from cortexd.store.work_steps import WorkStep
from cortexd.text.passages import text_hash
from cortexd.transcripts.turns import TranscriptTurn

_COMMITS = regex(r"\bgit(?: +-[cC] +\S+| +--\S+)* +commit(?![\w-])")
_MESSAGE = regex(r"""<<-?\s*['"]?\w+.*\n\s*(.+)|(?:-\w*m|--message)[= ]?\s*(?:"(?!\$\()([^"\n]+)|'([^'\n]+))""")
_CONFIRMATION = regex(r"(?m)^\[[^\]\n]+ [0-9a-f]{7,}\] (.+)")
_LOST_WORKTREE = regex(r"^\.(?:\w+/)?worktrees/[^/]+/")


def note(
    palace: Palace, db: sqlite3.Connection, filed: Sequence[tuple[TranscriptTurn, str]], source: int | None
) -> None:
    """`filed` are turns, each with its wing."""
    if steps := list(_steps_in(filed)):
        purged = {drawer.id for drawer in purges.load(palace.paths.purged).drawers}
        work_steps.add(db, (step for step in steps if work_steps.owner_of(step.conversation) not in purged), source)


def _steps_in(filed: Sequence[tuple[TranscriptTurn, str]]) -> Iterator[WorkStep]:
    endings = {turn.step.id: turn for turn, _ in filed if turn.step and turn.step.outcome}
    checkout_of = cache(projects.checkout_of)
    for turn, wing in filed:
        step, time = turn.step, turn.said_at or turn.around
        if not (step and step.action and time and turn.conversation):
            continue
        ending = endings.get(step.id, turn)
        outcome = ending.step or step
        mark = text_hash(ascii((step.id, time, step.action.file)))[:16]
        if step.action.file and turn.folder and outcome.outcome not in ("failed", "refused"):
            top = checkout_of(turn.folder) or turn.first_folder or turn.folder
            if path := path_in_project(os.path.join(turn.folder, step.action.file.replace("\\", "/")), top):
                yield WorkStep(mark, turn.conversation, wing, time, path)
        elif (found := _COMMITS.search(step.action.command)) and outcome.outcome != "refused":
            subject = _subject_in(step.action.command[found.end() :], outcome)
            yield WorkStep(mark, turn.conversation, wing, time, None, subject, ending.said_at or time)


def path_in_project(path: str, top: str) -> str | None:
    path = os.path.normpath(path)
    return _LOST_WORKTREE.sub("", os.path.relpath(path, top)) if is_within(path, top) else None


def _subject_in(arguments: str, outcome: ToolStep) -> str | None:
    found = _CONFIRMATION.search(outcome.output or "") or _MESSAGE.search(arguments)
    return work_steps.subject_mark(found[found.lastindex or 0]) if found else None
