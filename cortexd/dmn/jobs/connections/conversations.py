"""Links a conversation to what came of it: its commits, the files that it changed, its decisions and its fixes.

Each link ends at the prompt that asked for the work, and names the conversation, so that any of its turns leads on.
"""

import os
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from cortexd import wire
from cortexd.dmn.job import RunContext
from cortexd.dmn.jobs.connections.commit_origins import REACH_SECONDS, origin_of
from cortexd.store import examined, memories, wings, work_steps
from cortexd.store.database import IN_LIST, as_list, column, scalar
from cortexd.store.examined import ExaminedBy
from cortexd.store.store import get_meta, set_meta

_LINKED_UP_TO = "last_linked_step"
_MAX_FILES = 5


class WorkLink(NamedTuple):
    from_id: str
    type: wire.LinkType
    to_id: str
    strength: float
    conversation: str


class DueWork(NamedTuple):
    """What is new since the last night: drawers by key, the last step, and the conversations that they bear on."""

    drawers: list[int]
    last_step: int
    conversations: list[str]


def due(db: sqlite3.Connection) -> DueWork:
    new, since = examined.waiting(db, ExaminedBy.WORK), int(get_meta(db, _LINKED_UP_TO) or 0)
    sql = f"""WITH new AS (SELECT id, document, conversation, kind, wing, timestamp FROM drawers WHERE key {IN_LIST})
              SELECT conversation FROM new WHERE conversation NOT NULL
              UNION SELECT memories.conversation FROM new JOIN memories USING (document)
              UNION SELECT occurrences.conversation FROM new JOIN occurrences ON pattern = id
              UNION SELECT conversation FROM work_steps WHERE key > ?
              UNION SELECT step.conversation FROM new CROSS JOIN work_steps AS step INDEXED BY work_steps_by_time
                  ON kind = 'commit' AND step.wing = new.wing
                  AND step.timestamp BETWEEN new.timestamp - {REACH_SECONDS} AND new.timestamp + 60"""
    last_step = scalar(db, "SELECT coalesce(max(key), 0) FROM work_steps")
    return DueWork(new, last_step, sorted(filter(None, column(db, sql, [as_list(new), since]))))


def mark_done(db: sqlite3.Connection, work: DueWork) -> None:
    examined.mark(db, ExaminedBy.WORK, work.drawers)
    set_meta(db, _LINKED_UP_TO, str(work.last_step))


def wanted_links(run: RunContext, conversations: list[str]) -> tuple[list[WorkLink], set[str]]:
    """The links of these conversations and of the commits of their days, and the ids of those commits."""
    found: list[WorkLink] = []
    judged: set[str] = set()
    for done, conversation in enumerate(conversations):
        run.step("connecting conversations", done, len(conversations))
        with run.palace.store.read() as db:
            for commit in _commits_near(db, conversation):
                if commit["id"] not in judged and (origin := origin_of(db, commit)):
                    found += _came_from(db, commit, origin.conversation, origin.began_at, origin.strength)
                judged.add(commit["id"])
            found += (*_lessons(db, conversation), *_files(db, conversation))
    return found, judged


def _commits_near(db: sqlite3.Connection, conversation: str) -> list[sqlite3.Row]:
    sql = f"""SELECT drawers.* FROM (SELECT wing, min(timestamp) AS first, max(timestamp) AS last FROM work_steps
                  WHERE conversation = ? GROUP BY wing) AS span
              CROSS JOIN drawers INDEXED BY drawers_by_time ON timestamp BETWEEN first - 60 AND last + {REACH_SECONDS}
              WHERE kind = 'commit' AND position = 0 AND drawers.wing = span.wing"""
    return db.execute(sql, [conversation]).fetchall()


def _came_from(
    db: sqlite3.Connection, drawer: sqlite3.Row, conversation: str, time: int, strength: float = 1.0
) -> Iterator[WorkLink]:
    if prompt := work_steps.prompt_before(db, conversation, drawer["wing"], time):
        yield WorkLink(drawer["id"], "came_from", prompt["id"], strength, conversation)


def _lessons(db: sqlite3.Connection, conversation: str) -> Iterator[WorkLink]:
    """Links from the rules and decisions that were given in a conversation, and from the fixes that were found."""
    sql = """SELECT id, wing, timestamp FROM memories CROSS JOIN drawers USING (document)
             WHERE memories.conversation = ?1 AND id = drawer AND kind IN ('convention', 'decision') AND accepted
             UNION ALL SELECT id, wing, min(occurrences.timestamp) FROM occurrences JOIN drawers ON id = pattern
             WHERE occurrences.conversation = ?1 AND helped NOT NULL AND NOT EXISTS (
                 SELECT 1 FROM occurrences AS earlier WHERE earlier.pattern = id AND earlier.helped = occurrences.helped
                 AND earlier.timestamp < occurrences.timestamp) GROUP BY id"""
    for lesson in db.execute(sql, [conversation]).fetchall():
        yield from _came_from(db, lesson, conversation, lesson["timestamp"])


def _files(db: sqlite3.Connection, conversation: str) -> Iterator[WorkLink]:
    """Links to the first passage of the files that a conversation edited most, where those are mined."""
    sql = f"""SELECT wing, path, min(timestamp) FROM work_steps WHERE conversation = ? AND path NOT NULL
              GROUP BY 1, 2 ORDER BY count(*) DESC, path LIMIT {_MAX_FILES}"""
    for wing, path, time in db.execute(sql, [conversation]).fetchall():
        places = as_list(os.path.join(folder.project, path) for folder in wings.folders(db, name=wing))
        sql = f"""SELECT id FROM documents JOIN drawers ON document = documents.key
                  WHERE path {IN_LIST} AND NOT transcript ORDER BY position LIMIT 1"""
        if (passage := scalar(db, sql, [places])) and (
            prompt := work_steps.prompt_before(db, conversation, wing, time)
        ):
            yield WorkLink(prompt["id"], "changed", passage, 0.5, conversation)


def changes(
    db: sqlite3.Connection, wanted: list[WorkLink], conversations: list[str], commits: set[str]
) -> tuple[list[WorkLink], list[int]]:
    """The links to add, and the keys of those to remove. What a person linked or unlinked stays so."""
    origins = as_list({link.from_id for link in wanted})
    sql = f"""SELECT from_id, to_id FROM unlinked WHERE from_id {IN_LIST}
              UNION SELECT from_id, to_id FROM links WHERE from_id {IN_LIST} AND strength IS NULL"""
    decided = {tuple(ends) for ends in db.execute(sql, [origins] * 2)}
    sql = f"""SELECT from_id, type, to_id, key FROM links WHERE conversation {IN_LIST}
              UNION SELECT from_id, type, to_id, key FROM links WHERE from_id {IN_LIST} AND conversation NOT NULL"""
    made = {tuple(row[:3]): row["key"] for row in db.execute(sql, [as_list(conversations), as_list(commits)])}
    here = memories.nodes(db, (end for link in wanted for end in (link.from_id, link.to_id)))
    chosen = {link[:3]: link for link in wanted if link.from_id in here and link.to_id in here}
    chosen = {ends: link for ends, link in chosen.items() if (link.from_id, link.to_id) not in decided}
    added = [link for ends, link in chosen.items() if ends not in made]
    return added, [key for ends, key in made.items() if ends not in chosen]
